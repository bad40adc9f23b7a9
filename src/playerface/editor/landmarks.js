// An imported rig's face, with its 68 landmarks to drag. Places are fractions of the picture.
// Each feature's first point, the one after its last, and whether its line is closed.
const FEATURES = [[0, 17], [17, 22], [22, 27], [27, 31], [31, 36], [36, 42, true], [42, 48, true], [48, 60, true], [60, 68, true]];

export default {
  template: `<svg class="chart" viewBox="0 0 1 1" @pointermove="drag" @pointerup="drop">
    <image :href="src" width="1" height="1" />
    <path :d="outlines" />
    <circle v-for="([x, y], index) in shown" :cx="x" :cy="y" r="0.007" @pointerdown="grab(index, $event)">
      <title>Landmark {{ index }}</title>
    </circle>
  </svg>`,
  props: { src: String, points: Array, twins: Array },
  emits: ["moved"],
  data: () => ({ held: null, place: null }),
  computed: {
    shown() {
      return this.points.map((point, index) => (this.place && index === this.held ? this.place : point));
    },
    outlines() {
      return FEATURES.map(([first, end, closed]) => `M${this.shown.slice(first, end).join("L")}${closed ? "Z" : ""}`).join("");
    },
  },
  methods: {
    grab(index, event) {
      this.held = index;
      this.$el.setPointerCapture(event.pointerId);
    },
    drag(event) {
      if (this.held === null) return;
      const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(this.$el.getScreenCTM().inverse());
      const onMidline = this.twins[this.held] === this.held;
      this.place = [onMidline ? this.points[this.held][0] : x, y].map((part) => Math.min(1, Math.max(0, part)));
    },
    drop() {
      if (this.place) this.$emit("moved", this.held, ...this.place);
      this.held = this.place = null;
    },
  },
};
