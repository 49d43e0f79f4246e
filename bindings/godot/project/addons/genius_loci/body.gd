class_name LociBody
extends LociMover
## Walks an actor by the game's own navigation.
##
## Put it under the root of an actor's scene, beside a [LociActor] and a [NavigationAgent3D] or [NavigationAgent2D].
## The actor still decides where to go and what to do. A [CharacterBody3D] or [CharacterBody2D] is moved with
## collisions, and any other root without. Until the agent's map has a region, the stage moves the scene.
## The body is handed back when the scene is freed, and during a skip.

## There is a new walk or interaction to carry out. See [method LociThing.get_intent].
signal intent_given(intent: Dictionary)
## The intent has ended with no answer, so its animation should stop.
signal intent_cancelled

## Says whom the scene stands for.
@export var actor: LociActor
## A [NavigationAgent3D] or a [NavigationAgent2D].
@export var agent: Node
## In the game's units for each second of the world's time, or 0 for the actor's own pace.
@export var speed := 0.0
## How many radians a second it may turn.
@export var turn_speed := 12.0
## A walk whose path ends more than so many tiles from its goal has failed, and the actor tries another way.
@export var tolerance := 1.0
## How many seconds of the world's time it may be stuck for, before the simulation takes the body back.
@export var patience := 30.0
## Turn it off to end each interaction by [method finish], as from an animation.
@export var times_interactions := true

var _intent := {}
var _due := 0.0
var _time := 0.0


func _ready() -> void:
	if actor == null or agent == null:
		push_error("Genius Loci: a LociBody needs an `actor` and an `agent`")
		return
	thing = actor.thing
	actor.dismissed.connect(_let_go)
	if has_thing():
		thing.get_simulation().skipping.connect(_hand_back)


func _exit_tree() -> void:
	_hand_back()


func _physics_process(delta: float) -> void:
	if not has_thing() or not is_instance_valid(agent) or not is_instance_valid(actor):
		return
	var now := thing.get_simulation().get_time()
	var passed := now - _time
	_time = now
	if not thing.get_journey().is_empty() or not _has_map():
		_hand_back()
	elif not thing.is_driven() or not actor.moves_itself:
		_take_over()
	else:
		if _has_been_moved():
			catch_up()
		_hear(thing.get_intent())
		_carry_out(passed, delta)


## Ends the interaction in hand, which takes effect if its conditions still hold.
func finish() -> void:
	_answer(true)


## Says that the walk or interaction in hand cannot be done.
func give_up() -> void:
	_answer(false)


func _has_map() -> bool:
	var server: Object = NavigationServer2D if agent is NavigationAgent2D else NavigationServer3D
	var map: RID = agent.call("get_navigation_map")
	return map.is_valid() and server.call("map_get_iteration_id", map) > 0 and server.call("map_get_regions", map)


func _take_over() -> void:
	_hear({})
	catch_up()
	actor.moves_itself = thing.is_driven() or thing.drive(patience) == OK


func _hand_back() -> void:
	_hear({})
	if is_instance_valid(actor):
		actor.moves_itself = false
	if has_thing() and thing.is_driven():
		thing.release()


func _let_go() -> void:
	_hand_back()
	thing = null


func _hear(intent: Dictionary) -> void:
	if intent.get("ticket") == _intent.get("ticket") and intent.get("to") == _intent.get("to"):
		return
	var was_open := not _intent.is_empty()
	_intent = intent
	if was_open:
		intent_cancelled.emit()
	if intent.is_empty():
		return
	_due = _time + intent.takes_ms / 1000.0
	if intent.to != null:
		agent.set("target_position", _fitted(intent.to.point))
	intent_given.emit(intent)


func _carry_out(passed: float, delta: float) -> void:
	_stop()
	if _intent.is_empty() or not has_thing():
		return
	if _intent.to != null:
		_walk(passed, delta)
		return
	var facing: Variant = thing.get_motion().get("facing")
	if facing != null:
		_face(facing, turn_speed * delta)
	if times_interactions and _time >= _due:
		finish()


func _walk(passed: float, delta: float) -> void:
	var next := _solid(agent.call("get_next_path_position"))
	if agent.call("is_navigation_finished"):
		var short := _solid(agent.call("get_final_position")).distance_to(_intent.to.point)
		_answer(short <= tolerance * thing.get_simulation().get_tile_size())
		return
	var step := (next - get_point()).limit_length((speed if speed > 0.0 else thing.get_pace()) * passed)
	var body := get_parent()
	if body is CharacterBody3D or body is CharacterBody2D:
		body.set("velocity", _fitted(step / delta))
		body.call("move_and_slide")
	else:
		body.set("global_position", _fitted(get_point() + step))
	if step.x != 0.0 or step.z != 0.0:
		_face(atan2(step.x, step.z), turn_speed * delta)
	_report()


func _stop() -> void:
	if get_parent() is CharacterBody3D or get_parent() is CharacterBody2D:
		get_parent().set("velocity", _fitted(Vector3.ZERO))


func _answer(is_done: bool) -> void:
	var ticket: int = _intent.get("ticket", 0)
	# Any command since may have changed the actor's mind.
	if not has_thing() or thing.get_intent().get("ticket") != ticket:
		return
	_intent = {}
	if is_done:
		thing.done(ticket)
	else:
		thing.fail(ticket)
	_agree()
