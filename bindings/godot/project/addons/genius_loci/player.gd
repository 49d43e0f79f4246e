class_name LociPlayer
extends LociMover
## Makes its parent the player: tells the simulation where that is, and says what it could do.
##
## The game moves the parent as it likes, except while [method is_carried]. At the start it spawns a player where the
## parent is. After a load it finds that one by name, and puts the parent there.

## [member LociMover.thing] has been spawned or found anew.
signal appeared

## By default, the first [LociSimulation] in the tree.
@export var simulation: LociSimulation
## A kind that says [code]player = true[/code].
@export var kind := "player"
## The name by which rules, scripts and saves know it.
@export var given_name := "hero"
## Within how many tiles, along the route, [method get_offers] looks.
@export var reach := 2.0

var _was_carried := false
var _last_point := Vector3.INF


func _ready() -> void:
	if simulation == null:
		simulation = get_tree().get_first_node_in_group("loci_simulations") as LociSimulation
	if simulation == null:
		push_error("Genius Loci: a LociPlayer needs a LociSimulation")
		return
	simulation.started.connect(_appear)
	if simulation.is_running():
		_appear.call_deferred()


func _process(_delta: float) -> void:
	if not has_thing():
		return
	if is_carried() or _was_carried or _has_been_moved():
		_was_carried = is_carried()
		catch_up()
	elif get_point() != _last_point:
		_report()
	_last_point = get_point()


## Whether the simulation is moving it: on a road, or on its way after [method LociThing.travel].
func is_carried() -> bool:
	return has_thing() and (not thing.get_journey().is_empty() or thing.get_action().has("to"))


## What it could do to the things around it, the nearest first.
## Each is as [method LociThing.get_offers] has it, with its [code]target[/code].
func get_offers() -> Array[Dictionary]:
	var offers: Array[Dictionary] = []
	if not has_thing() or is_carried():
		return offers
	for target in simulation.select({"near": thing, "within": reach}):
		for offer in thing.get_offers(target):
			offer.target = target
			offers.append(offer)
	return offers


func _appear() -> void:
	thing = null
	if process_mode == PROCESS_MODE_DISABLED:
		return
	if not simulation.has_thing(given_name):
		thing = simulation.spawn(kind, get_point(), given_name)
		_agree()
	elif simulation.get_thing(given_name).is_player():
		thing = simulation.get_thing(given_name)
		catch_up()
	else:
		push_error("Genius Loci: `%s` is the name of something that is no player" % given_name)
	_last_point = get_point()
	if thing != null:
		appeared.emit()
