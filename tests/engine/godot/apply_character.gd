# Gives an instance of a kit's GLB one player's shape, by the steps of docs/engines.md. For Godot 3.
extends Reference

const CHANNELS = ["tx", "ty", "tz", "rx", "ry", "rz", "sx", "sy", "sz"]


static func apply(model: Node, table: Dictionary, character: Dictionary) -> void:
	var channels = {}
	for joint in table.joints:
		channels[joint.name] = [0, 0, 0, 0, 0, 0, 0, 0, 0]
	for slider in character.identity:
		for entry in table.sliders[slider]:
			channels[entry.joint][CHANNELS.find(entry.channel)] += (2 * character.identity[slider] - 1) * entry.reach

	var skeleton = model.find_node("Skeleton")
	for joint in channels:
		var c = channels[joint]
		var rotation = Basis(Vector3.BACK, c[5]) * Basis(Vector3.RIGHT, c[3]) * Basis(Vector3.UP, c[4])
		var scale = Basis().scaled(Vector3(exp(c[6]), exp(c[7]), exp(c[8])))
		skeleton.set_bone_pose(skeleton.find_bone(joint), Transform(rotation * scale, Vector3(c[0], c[1], c[2])))

	var morphs = {}
	for trait in table.traits:
		morphs[table.traits[trait].morph] = character.get("traits", {}).get(trait, table.traits[trait].default)
	for name in table.hairstyles:
		var style = table.hairstyles[name]
		var worn = name == character.get("hairstyle")
		morphs[style.morph] = float(worn)
		if style.node:
			skeleton.get_node(style.node).visible = worn
	set_morphs(skeleton, morphs)


static func set_morphs(skeleton: Skeleton, weights: Dictionary) -> void:
	for part in skeleton.get_children():
		for name in weights:
			if name:
				part.set("blend_shapes/" + name, weights[name])
