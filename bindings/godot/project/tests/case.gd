extends Node
## A test fails by any error that it has not asked for: its own, a script's, the extension's or the engine's.

var errors := Errors.new()


class Errors:
	extends Logger

	var messages := PackedStringArray()

	func _log_error(
		_function: String,
		_file: String,
		_line: int,
		code: String,
		rationale: String,
		_notify: bool,
		_type: int,
		_traces: Array[ScriptBacktrace],
	) -> void:
		messages.append(code + rationale)


func expect(found: Variant, wanted: Variant) -> void:
	if typeof(found) != typeof(wanted) or found != wanted:
		push_error("expected %s, found %s" % [var_to_str(wanted), var_to_str(found)])


## The call must push one error with these words, and return this.
func expect_error(call: Callable, words: String, returns: Variant) -> void:
	var before := errors.messages.size()
	var result: Variant = call.call()
	var pushed := errors.messages.slice(before)
	errors.messages.resize(before)
	if pushed.size() != 1 or not words in pushed[0] or "panic" in pushed[0]:
		push_error("expected an error with `%s`, found %s" % [words, pushed])
	expect(null if result == null else result, returns)


func frames(count: int) -> void:
	for frame in count:
		await get_tree().process_frame


## Waits for a condition, for at most so many seconds of the game's time.
func until(what: String, seconds: float, condition: Callable) -> void:
	for frame in int(seconds * 60.0):
		if condition.call():
			return
		await get_tree().process_frame
	push_error("this did not come to pass: " + what)


func world_at(path: String, settings: PackedStringArray = []) -> LociWorld:
	var world := LociWorld.new()
	world.path = path
	world.settings = settings
	return world


func world_of(text: String) -> LociWorld:
	FileAccess.open("user://level.toml", FileAccess.WRITE).store_string(text)
	return world_at("user://level.toml")


## One that runs only when it is told to.
func simulation_of(world: LociWorld) -> LociSimulation:
	var simulation := LociSimulation.new()
	simulation.world = world
	simulation.update = 2
	add_child(simulation)
	return simulation


func scene_of(root: Node, children: Array[Node]) -> PackedScene:
	for child in children:
		root.add_child(child)
		child.owner = root
	var scene := PackedScene.new()
	scene.pack(root)
	root.free()
	return scene


## Leaves a file for the [code]loci[/code] command to check.
func leave(file: String, bytes: PackedByteArray) -> void:
	var folder := OS.get_environment("LOCI_RESULTS")
	if not folder.is_empty():
		FileAccess.open(folder.path_join(file), FileAccess.WRITE).store_buffer(bytes)
