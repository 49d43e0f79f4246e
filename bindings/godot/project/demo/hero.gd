extends CharacterBody3D
## Walks by the arrow keys. The [LociPlayer] under it does the rest.

const Figure := preload("res://demo/figure.gd")
const SPEED := 4.0

@export var player: LociPlayer
@export var figure: Figure


func _ready() -> void:
	figure.dress(Color.WHITE)
	figure.caption.text = "You"


func _physics_process(delta: float) -> void:
	var way := Input.get_vector("ui_left", "ui_right", "ui_up", "ui_down")
	if way == Vector2.ZERO or player.is_carried():
		return
	velocity = Vector3(way.x, 0.0, way.y) * SPEED
	rotation.y = rotate_toward(rotation.y, atan2(way.x, way.y), 12.0 * delta)
	move_and_slide()
	position.y = 0.0
