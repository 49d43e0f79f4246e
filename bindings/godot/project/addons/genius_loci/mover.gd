class_name LociMover
extends Node
## What a [LociBody] and a [LociPlayer] share: each moves its parent, a [Node3D] or a [Node2D], for a thing.

## Whom the parent stands for.
var thing: LociThing

# Where the simulation had it when the two last agreed.
var _agreed: Variant


func _enter_tree() -> void:
	if not (get_parent() is Node3D or get_parent() is Node2D):
		push_error("Genius Loci: the parent of %s must be a Node3D or a Node2D" % get_path())
		process_mode = PROCESS_MODE_DISABLED


## Whether [member thing] can be used.
func has_thing() -> bool:
	return thing != null and thing.is_valid()


## Where the parent is. A [Node2D] has 0 for z.
func get_point() -> Vector3:
	return _solid(get_parent().get("global_position"))


## Puts the parent where the simulation has [member thing], if it has it anywhere.
func catch_up() -> void:
	_agree()
	var motion := thing.get_motion()
	if motion.is_empty():
		return
	get_parent().set("global_position", _fitted(motion.point))
	if motion.facing != null:
		_face(motion.facing, INF)


# As by a teleport, a rule or a patch.
func _has_been_moved() -> bool:
	return thing.get_point() != _agreed


func _report() -> void:
	thing.report(get_point())
	_agree()


func _agree() -> void:
	_agreed = thing.get_point() if has_thing() else null


func _face(radians: float, most: float) -> void:
	var body := get_parent() as Node3D
	if body != null:
		body.rotation.y = rotate_toward(body.rotation.y, radians, minf(most, TAU))


func _fitted(point: Vector3) -> Variant:
	if get_parent() is Node2D:
		return Vector2(point.x, point.y)
	return point


func _solid(point: Variant) -> Vector3:
	if point is Vector2:
		return Vector3(point.x, point.y, 0.0)
	return point
