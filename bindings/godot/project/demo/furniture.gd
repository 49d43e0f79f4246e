extends Node3D
## A box of the size and colour in its [code]host[/code] data.

const Shapes := preload("res://demo/shapes.gd")


func _ready() -> void:
	var host: Dictionary = ($Actor as LociActor).thing.get_host()
	add_child(Shapes.box(Vector3.ZERO, Vector3(host.size[0], host.size[1], host.size[2]), Color(host.colour)))
