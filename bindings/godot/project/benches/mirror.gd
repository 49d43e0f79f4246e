extends SceneTree
## What a [LociStage] costs with 200 actors in view, as a share of a frame at 60 a second.
## [code]benches/godot[/code], in the repository, builds the addon and runs this.

const FRAMES := 3000
const FRAME_USEC := 1e6 / 60.0
const CROWD := """
world.use = ["standard"]
area.field.map = '''%s'''
interaction.touch = {}
kind.post.suffers = ["touch"]
kind.runner = { is = "person", performs = ["touch"], goals = ["run"] }
goal.run = {}
activity.lap = { serves = "run", repeat = true, steps = ["do touch(west)", "do touch(east)"] }
thing.west = { kind = "post", in = "field", at = [0, 0] }
thing.east = { kind = "post", in = "field", at = [59, 39] }
thing.runner = { kind = "runner", in = "field", at = "r" }
"""


## Godot tells nodes that they have moved only after [signal SceneTree.process_frame], and that is part of the cost.
class Stopwatch:
	extends Node
	var usec := 0

	func _process(_delta: float) -> void:
		usec = Time.get_ticks_usec()


func _initialize() -> void:
	await process_frame
	var rows := (".".repeat(60) + "\n" + "r.....".repeat(10) + "\n").repeat(20)
	FileAccess.open("user://crowd.toml", FileAccess.WRITE).store_string(CROWD % rows)
	await _measure("all walking", "user://crowd.toml", [], 60.0)
	await _measure("the valley at dusk", "valley", ["area.village.count=8"], 12.9 * 3600.0)
	quit()


func _measure(title: String, path: String, settings: PackedStringArray, start: float) -> void:
	var simulation := LociSimulation.new()
	simulation.world = LociWorld.new()
	simulation.world.path = path
	simulation.world.settings = settings
	simulation.update = 2
	simulation.threads = 1
	root.add_child(simulation)
	simulation.submit("detail full")
	simulation.advance(start)
	var stage := LociStage.new()
	stage.default_scene = preload("res://benches/figure.tscn")
	root.add_child(stage)
	stage.set_process(false)
	stage.update(0.0)
	var stopwatch := Stopwatch.new()
	root.add_child(stopwatch)
	await process_frame

	var costs := {"advancing": PackedInt64Array(), "mirroring": PackedInt64Array()}
	for frame in FRAMES:
		var began := Time.get_ticks_usec()
		simulation.advance(10.0 / 60.0)
		var advanced := Time.get_ticks_usec()
		stage.update(1.0 / 60.0)
		await process_frame
		costs.mirroring.append(stopwatch.usec - advanced)
		costs.advancing.append(advanced - began)
	for part: String in costs:
		costs[part].sort()
		var shares := [0.5, 0.99].map(
			func(rank: float) -> float: return costs[part][FRAMES * rank] / FRAME_USEC * 100.0
		)
		print(
			(
				"%s, %d actors: %s takes %.2f%%, and %.2f%% at the 99th percentile"
				% ([title, stage.get_child_count(), part] + shares)
			)
		)
	stopwatch.free()
	stage.free()
	simulation.free()
