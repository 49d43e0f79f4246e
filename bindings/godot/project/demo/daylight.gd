extends DirectionalLight3D
## Bright at noon and dim at midnight, by the world's clock.

@export var simulation: LociSimulation


func _process(_delta: float) -> void:
	if simulation.is_running():
		light_energy = clampf(0.6 - 0.6 * cos(simulation.get_hour() / 24.0 * TAU), 0.15, 0.8)
