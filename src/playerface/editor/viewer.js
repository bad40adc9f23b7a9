// The character. Quick pictures follow each change, and a sharp one replaces them when the changes stop.
const QUICK_SIZE = 384;
const SHARP_SIZES = [512, 768];
const PAUSE_MS = 300;
const DEGREES_ACROSS = 200;
const WHEEL_PER_STEP = 100;
const ARROWS = { ArrowLeft: [-10, 0], ArrowRight: [10, 0], ArrowUp: [0, -10], ArrowDown: [0, 10] };

const clamp = (value, low, high) => Math.min(high, Math.max(low, value));

export default {
  template: `<canvas class="viewer" role="img" aria-label="The character" tabindex="0"
    @pointerdown="grab" @pointermove="drag" @wheel.prevent="scroll" @dblclick="front" @keydown="press" />`,
  props: { zoomSteps: Number },
  mounted() {
    this.change = 0;
    this.front();
  },
  methods: {
    front() {
      Object.assign(this, { yaw: 0, pitch: 0, zoom: 0 });
      this.redraw();
    },
    grab(event) {
      this.$el.setPointerCapture(event.pointerId);
      this.last = event;
    },
    drag(event) {
      if (!this.$el.hasPointerCapture(event.pointerId)) return;
      const degrees = DEGREES_ACROSS / this.$el.clientWidth;
      this.turn((event.clientX - this.last.clientX) * degrees, (event.clientY - this.last.clientY) * degrees);
      this.last = event;
    },
    press(event) {
      if (!(event.key in ARROWS)) return;
      event.preventDefault();
      this.turn(...ARROWS[event.key]);
    },
    turn(across, down) {
      this.yaw += across - 360 * Math.round((this.yaw + across) / 360);
      this.pitch = clamp(this.pitch + down, -40, 40);
      this.redraw();
    },
    scroll(event) {
      this.zoom = clamp(this.zoom - event.deltaY / WHEEL_PER_STEP, 0, this.zoomSteps);
      this.redraw();
    },
    async redraw() {
      this.change += 1;
      clearTimeout(this.pause);
      if (this.drawing) return;
      this.drawing = true;
      try {
        for (let drawn; drawn !== this.change; ) {
          drawn = this.change;
          this.show(await this.picture(QUICK_SIZE, false), false);
        }
        this.pause = setTimeout(this.sharpen, PAUSE_MS);
      } finally {
        this.drawing = false;
      }
    },
    async sharpen() {
      // While a button is held, the drag may go on, and a sharp picture would slow its next quick one.
      if (document.querySelector(":active")) {
        this.pause = setTimeout(this.sharpen, PAUSE_MS);
        return;
      }
      const drawn = this.change;
      const picture = await this.picture(clamp(Math.round(this.$el.clientWidth * devicePixelRatio), ...SHARP_SIZES), true);
      if (drawn === this.change) this.show(picture, true);
    },
    async picture(size, sharp) {
      const query = new URLSearchParams({ size, sharp, yaw: this.yaw, pitch: this.pitch, zoom: Math.round(this.zoom) });
      const reply = await fetch(`character.jpg?${query}`);
      return createImageBitmap(await reply.blob());
    },
    show(picture, sharp) {
      this.$el.width = this.$el.height = picture.width;
      this.$el.getContext("2d").drawImage(picture, 0, 0);
      this.$el.dataset.sharp = sharp;
      picture.close();
    },
  },
};
