# Casts rays at the arch, drops a ball into the mug while that falls to a floor, and prints what happened.
extends SceneTree

var mug: RigidBody3D
var ball := RigidBody3D.new()
var seen := {}
var steps := 0


func _initialize() -> void:
	var model: Node = load("res://model.glb").instantiate()
	root.add_child(model)
	for body in model.find_children("*", "PhysicsBody3D", true, false):
		var shapes := body.get_children().filter(func(child): return child is CollisionShape3D)
		var drawn := body.find_children("*", "MeshInstance3D", true, false)
		seen[body.name] = {"class": body.get_class(), "shapes": shapes.size(), "drawn": drawn.size()}
	mug = model.find_child("mug_Body")

	var sphere := SphereShape3D.new()
	sphere.radius = 0.015
	ball.mass = 0.05
	ball.position = mug.position + Vector3(-0.019, 0.08, 0)
	add_body(ball, sphere)
	add_body(StaticBody3D.new(), WorldBoundaryShape3D.new())


func add_body(body: PhysicsBody3D, shape: Shape3D) -> void:
	var holder := CollisionShape3D.new()
	holder.shape = shape
	body.add_child(holder)
	root.add_child(body)


func is_blocked(x: float, height: float) -> bool:
	var ray := PhysicsRayQueryParameters3D.create(Vector3(x, height, 5), Vector3(x, height, -5))
	return not root.world_3d.direct_space_state.intersect_ray(ray).is_empty()


func _physics_process(delta: float) -> bool:
	steps += 1
	if steps * delta < 3.0:
		return false
	var in_mug := mug.to_local(ball.global_position)
	seen["ball"] = [in_mug.x, -in_mug.z, in_mug.y]
	seen["ball speed"] = ball.linear_velocity.length()
	seen["mug height"] = mug.global_position.y
	seen["blocked"] = {"doorway": is_blocked(10, 1), "pillar": is_blocked(11.8, 1), "top": is_blocked(10, 3.4)}
	print("SEEN ", JSON.stringify(seen))
	return true
