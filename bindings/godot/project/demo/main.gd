extends Node3D
## The demo's rules of play: a menu of what the player can do, and news of what comes of it.

const SAVE := "user://demo.loci"
const SPEED := 3.0
const SPEED_ON_THE_ROAD := 20.0
const NEWS_SHOWN := 5
## Farther to the north-west there is nothing to see.
const CAMERA_CORNER := Vector3(7.5, 0.0, 3.6)

## What each number key does now, by its words.
var choices: Dictionary[String, Callable] = {}
var news: Array[String] = []

@onready var simulation: LociSimulation = $Simulation
@onready var stage: LociStage = $Stage
@onready var hero: Node3D = $Hero
@onready var player: LociPlayer = $Hero/Player
@onready var _camera: Camera3D = $Camera


func _ready() -> void:
	player.appeared.connect(func() -> void: player.thing.set_goods("coins", 3), CONNECT_ONE_SHOT)
	simulation.did.connect(_on_did)
	simulation.heard.connect(_on_heard)
	simulation.arrived.connect(func(_actor: String, area: String) -> void: _tell("You come to the %s." % area))
	simulation.refused.connect(_tell)
	simulation.saved.connect(func(_path: String, error: int) -> void: _tell("Saved." if error == OK else "Not saved."))


func _process(_delta: float) -> void:
	var aim := hero.position.max(CAMERA_CORNER)
	_camera.position = aim + _camera.basis.z * ($Observer as LociObserver).ahead
	if not player.has_thing():
		return
	simulation.speed = SPEED_ON_THE_ROAD if player.is_carried() else SPEED
	choices = _find_choices()
	var lines := PackedStringArray()
	for words in choices:
		lines.append("%d  %s" % [lines.size() + 1, words])
	lines.append("Arrows: walk    F5: save    F9: load")
	($Menu as Label).text = "\n".join(lines)
	($Status as Label).text = _status()


func _unhandled_key_input(event: InputEvent) -> void:
	var key := (event as InputEventKey).keycode if event.is_pressed() and not event.is_echo() else KEY_NONE
	if key == KEY_F5:
		simulation.save_in_background(SAVE)
	elif key == KEY_F9:
		_tell("Loaded." if simulation.load(SAVE) == OK else simulation.get_last_error())
	elif key >= KEY_1 and key - KEY_1 < choices.size():
		(choices.values()[key - KEY_1] as Callable).call()


func _find_choices() -> Dictionary[String, Callable]:
	var found: Dictionary[String, Callable] = {}
	var you := player.thing
	if player.is_carried():
		return found
	for offer in player.get_offers():
		if offer.obstacle.is_empty() and offer.host.has("says") and not found.has(offer.host.says):
			found[offer.host.says] = _request.bind(offer)
	var area := you.get_holder().get_name()
	if "customer" in you.get_roles():
		found["Leave the queue"] = you.quit.bind("customer")
	elif area == "pub":
		found["Queue for a pint"] = you.join.bind("customer", "bar")
	else:
		var other := "hamlet" if area == "village" else "village"
		found["Take the road to the " + other] = you.travel.bind(other)
	return found


func _request(offer: Dictionary) -> void:
	if player.thing.request(offer.what, offer.target) == OK and offer.host.get("skips", false):
		simulation.skip(24.0 * 3600.0, {"topics": ["did", "failed"], "about": player.thing})


func _status() -> String:
	var you := player.thing
	var lines := PackedStringArray([simulation.get_date().capitalize()])
	lines.append("%d coins, %d ale" % [you.get_goods("coins"), you.get_goods("ale")])
	if "queuer" in you.get_roles():
		lines.append("Number %d in the queue" % you.get_prop("queuer_rank"))
	var action := you.get_action()
	var journey := you.get_journey()
	if not journey.is_empty():
		lines.append("On the road: %d%%" % (journey.progress * 100.0))
	elif action.get("what") != null:
		lines.append("%s: %d%%" % [action.host.get("says", action.what), action.progress * 100.0])
	return "\n".join(lines)


func _on_did(actor: String, what: String, _target: String) -> void:
	var words := {"place_order": "You order a pint.", "steal": "You pocket the purse.", "sleep": "You wake."}
	if player.has_thing() and actor == player.thing.get_name() and words.has(what):
		_tell(words[what])


func _on_heard(actor: String, what: String, source: String) -> void:
	var witness := stage.get_node_for(actor)
	if what == "theft" and source.is_empty() and witness != null:
		witness.call("take_fright")
		_tell("%s saw you steal!" % actor.capitalize())


func _tell(words: String) -> void:
	news.append(words)
	($News as Label).text = "\n".join(news.slice(-NEWS_SHOWN))
