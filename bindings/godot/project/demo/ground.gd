extends Node3D
## Builds the floors, the walls and the navigation meshes from the world's own maps.

const Shapes := preload("res://demo/shapes.gd")
const GRASS := Color("4f7a40")
const BOARDS := Color("9c7b50")
const ROAD := Color("9c8a68")
const WALL := Color("857c70")

@export var simulation: LociSimulation


func _ready() -> void:
	if not simulation.is_running():
		return
	add_child(Shapes.box(Vector3(40.0, -0.2, 6.0), Vector3(200.0, 0.1, 80.0), GRASS.darkened(0.25)))
	add_child(Shapes.box(Vector3(47.0, -0.1, 10.5), Vector3(46.0, 0.1, 1.6), ROAD))
	for area: String in ["village", "hamlet"]:
		for ground in simulation.get_floors(area):
			_build(ground)


func _build(ground: Dictionary) -> void:
	var walls := StaticBody3D.new()
	var mesh := NavigationMesh.new()
	var corners := PackedVector3Array()
	var width: int = ground.rows[0].length()
	var height: int = ground.rows.size()
	for y in range(-1, height + 1):
		for x in range(-1, width + 1):
			var middle: Vector3 = ground.origin + ground.across * (x + 0.5) + ground.down * (y + 0.5)
			var is_on_the_map := Rect2i(0, 0, width, height).has_point(Vector2i(x, y))
			if is_on_the_map and ground.rows[y][x] == ".":
				_pave(middle, (x + y) % 2 == 0)
				mesh.add_polygon(PackedInt32Array(range(corners.size(), corners.size() + 4)))
				for corner: Vector2 in [Vector2(-1, -1), Vector2(1, -1), Vector2(1, 1), Vector2(-1, 1)]:
					corners.append(middle + Vector3(corner.x, 0.0, corner.y) / 2.0)
				continue
			walls.add_child(_block(middle))
			if is_on_the_map:
				add_child(Shapes.box(middle, Vector3(1.0, 0.7, 1.0), WALL))
	mesh.vertices = corners
	var region := NavigationRegion3D.new()
	region.navigation_mesh = mesh
	add_child(region)
	add_child(walls)


func _pave(middle: Vector3, is_dark: bool) -> void:
	var colour := BOARDS if simulation.get_area_at(middle).get_name() == "pub" else GRASS
	add_child(
		Shapes.box(middle + Vector3.DOWN * 0.1, Vector3(1.0, 0.1, 1.0), colour.darkened(0.05 if is_dark else 0.0))
	)


func _block(middle: Vector3) -> CollisionShape3D:
	var shape := BoxShape3D.new()
	shape.size = Vector3(1.0, 4.0, 1.0)
	var block := CollisionShape3D.new()
	block.shape = shape
	block.position = middle
	return block
