extends Node3D
## Dresses by its [code]host[/code] data, and says what it is doing.

const Figure := preload("res://demo/figure.gd")

@onready var _actor: LociActor = $Actor
@onready var _figure: Figure = $Figure


func _ready() -> void:
	_figure.dress(Color(_actor.thing.get_host().colour))
	_actor.interaction_changed.connect(_say)
	_say("", {})


func take_fright() -> void:
	_figure.caption.modulate = Color.ORANGE_RED
	create_tween().tween_property(_figure.caption, "modulate", Color.WHITE, 1.0).set_delay(4.0)


func _say(interaction: String, _host: Variant) -> void:
	var words := "" if interaction.is_empty() else ": " + interaction.replace("_", " ")
	_figure.caption.text = _actor.thing.get_name().capitalize() + words
