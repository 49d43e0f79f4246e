## The boxes of which everything is drawn.

static func paint(colour: Color) -> StandardMaterial3D:
	var material := StandardMaterial3D.new()
	material.albedo_color = colour
	return material


## One that stands on a point.
static func box(foot: Vector3, size: Vector3, colour: Color) -> MeshInstance3D:
	var mesh := BoxMesh.new()
	mesh.size = size
	mesh.material = paint(colour)
	var instance := MeshInstance3D.new()
	instance.mesh = mesh
	instance.position = foot + Vector3.UP * size.y / 2.0
	return instance
