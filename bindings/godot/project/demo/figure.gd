extends Node3D
## How anybody looks.

const Shapes := preload("res://demo/shapes.gd")

@onready var caption: Label3D = $Caption


func dress(colour: Color) -> void:
	($Trunk as MeshInstance3D).material_override = Shapes.paint(colour)
