# Headless Godot draws nothing, so this does its vertex shader's sums, on the mesh, skin and poses that Godot holds.
extends SceneTree

const Character = preload("apply_character.gd")


func _initialize():
	var model = load("res://model.glb").instance()
	root.add_child(model)
	if File.new().file_exists("res://table.json"):
		Character.apply(model, read("table.json"), read("character.json"))
	var skeleton = model.find_node("Skeleton")
	Character.set_morphs(skeleton, read("morphs.json"))
	for part in skeleton.get_children():
		if part.visible:
			save(part, skeleton)
	quit()


func read(name):
	var file = File.new()
	file.open("res://" + name, File.READ)
	return parse_json(file.get_as_text())


func morphed(part, rest):
	var points = Array(rest)
	var shapes = part.mesh.surface_get_blend_shape_arrays(0)
	for shape in shapes.size():
		var weight = part.get("blend_shapes/" + part.mesh.get_blend_shape_name(shape))
		var target = shapes[shape][Mesh.ARRAY_VERTEX]
		for vertex in rest.size() if weight else 0:
			points[vertex] += weight * (target[vertex] - rest[vertex])
	return points


func save(part, skeleton):
	var skinning = []
	for bind in part.skin.get_bind_count():
		var bone = skeleton.find_bone(part.skin.get_bind_name(bind))
		skinning.append(skeleton.get_bone_global_pose(bone) * part.skin.get_bind_pose(bind))
	var arrays = part.mesh.surface_get_arrays(0)
	var points = morphed(part, arrays[Mesh.ARRAY_VERTEX])
	var file = File.new()
	file.open("res://%s.floats" % part.name, File.WRITE)
	for vertex in arrays[Mesh.ARRAY_INDEX]:
		var point = Vector3()
		for slot in range(4 * vertex, 4 * vertex + 4):
			point += arrays[Mesh.ARRAY_WEIGHTS][slot] * skinning[arrays[Mesh.ARRAY_BONES][slot]].xform(points[vertex])
		for axis in 3:
			file.store_float(point[axis])
	file.close()
