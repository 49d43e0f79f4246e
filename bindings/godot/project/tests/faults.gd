extends "res://tests/case.gd"
## Whatever a game does wrong is an error in the debugger, and the game goes on.


func idle(world: LociWorld) -> LociSimulation:
	var simulation := LociSimulation.new()
	simulation.autostart = false
	simulation.world = world
	add_child(simulation)
	return simulation


func test_a_missing_or_wrong_world() -> void:
	expect_error(idle(null).start, "has no `world`", ERR_UNCONFIGURED)
	expect_error(idle(LociWorld.new()).start, "has no `path`", ERR_UNCONFIGURED)
	expect_error(idle(world_at("res://nowhere/world.toml")).start, "no world at res://nowhere", ERR_FILE_NOT_FOUND)
	expect_error(idle(world_at("vally")).start, "did you mean `valley`", ERR_PARSE_ERROR)
	expect_error(idle(world_at("res://demo/main.tscn")).start, "main.tscn:1", ERR_PARSE_ERROR)
	expect_error(idle(world_at("inn", ["membrane.kep=1"])).start, "`keep`", ERR_PARSE_ERROR)
	var wrong := world_of("area.yard = {}\nthing.tom = { kind = 'cat', in = 'yard' }")
	expect("level.toml:2" in wrong.check()[0], true)
	expect_error(wrong.pack, "level.toml:2", null)


func test_calls_before_the_start() -> void:
	var simulation := idle(world_at("inn"))
	add_child(LociObserver.new())
	add_child(LociStage.new())
	await frames(2)
	expect_error(simulation.advance.bind(1.0), "has not started", ERR_UNCONFIGURED)
	expect_error(simulation.submit.bind("pin pub"), "has not started", ERR_UNCONFIGURED)
	expect_error(simulation.get_thing.bind("ada"), "has not started", null)
	expect_error(simulation.get_date, "has not started", "")


func test_wrong_arguments_change_nothing() -> void:
	var simulation := simulation_of(world_at("inn"))
	var ada := simulation.get_thing("ada")
	var hash := simulation.get_hash()
	var circle := {}
	circle.inside = circle
	var freed := Node.new()
	var query := {"inside": freed}
	freed.free()
	expect_error(simulation.advance.bind(-1.0), "not a number of seconds", ERR_INVALID_PARAMETER)
	expect_error(simulation.advance.bind(1e15), "10,000 years", ERR_INVALID_PARAMETER)
	expect_error(simulation.get_thing.bind("adda"), "did you mean `ada`", null)
	expect_error(simulation.get_thing.bind(-12345), "stale", null)
	expect_error(simulation.get_thing.bind(self), "cannot be used here", null)
	expect_error(simulation.select.bind(query), "cannot be used here", [])
	expect_error(simulation.select.bind(circle), "nested", [])
	expect_error(simulation.select.bind({"knid": "bench"}), "unknown field `knid`", [])
	expect_error(simulation.subscribe.bind({"topics": ["done"]}), "`done`", 0)
	expect_error(simulation.submit.bind("dance"), "unknown command", ERR_INVALID_PARAMETER)
	expect_error(simulation.spawn.bind("dragon", "pub"), "`dragon`", null)
	expect_error(ada.teleport.bind(Vector3(NAN, 0, 0)), "cannot be used here", ERR_INVALID_PARAMETER)
	expect_error(ada.set_prop.bind("thirst", Color.RED), "cannot be used here", ERR_INVALID_PARAMETER)
	expect_error(ada.set_goods.bind("ale", -1), "whole number", ERR_INVALID_PARAMETER)
	expect_error(ada.get_goods.bind("wine"), "unknown good", 0)
	expect_error(ada.done.bind(-7), "ada", ERR_INVALID_PARAMETER)
	circle.clear()
	var refusals := []
	simulation.refused.connect(refusals.append)
	expect(ada.request("steal", "purse"), ERR_INVALID_PARAMETER)
	expect(refusals, [simulation.get_last_error()])
	expect(simulation.get_hash(), hash)


func test_a_bad_save_leaves_the_game_as_it_was() -> void:
	var simulation := simulation_of(world_at("inn"))
	var ada := simulation.get_thing("ada")
	expect_error(simulation.load.bind("user://none.loci"), "no save at", ERR_FILE_NOT_FOUND)
	expect_error(simulation.from_bytes.bind(simulation.to_bytes().slice(0, 100)), "snapshot", ERR_FILE_CORRUPT)
	expect_error(simulation.save.bind("user://no/such/folder.loci"), "cannot write", ERR_FILE_CANT_WRITE)
	expect(ada.is_valid(), true)


func test_a_save_in_the_background_outlasts_its_node() -> void:
	var simulation := simulation_of(world_at("valley"))
	simulation.advance(3600.0)
	var hash := simulation.get_hash()
	expect(simulation.save_in_background("user://last.loci"), OK)
	expect_error(simulation.save_in_background.bind("user://last.loci"), "still being saved", ERR_BUSY)
	simulation.free()
	simulation = idle(null)
	expect([simulation.load("user://last.loci"), simulation.get_hash()], [OK, hash])


func test_a_thing_that_is_removed_or_of_another_history_or_of_a_freed_node() -> void:
	var simulation := simulation_of(world_at("inn"))
	var purse := simulation.get_thing("purse")
	var ada := simulation.get_thing("ada")
	simulation.submit("do remove purse")
	expect_error(purse.get_name, "has been removed", "")
	simulation.start()
	expect_error(ada.suspend, "before a start or a load", ERR_DOES_NOT_EXIST)
	ada = simulation.get_thing("ada")
	simulation.free()
	expect([ada.is_valid(), ada.get_simulation() == null, str(ada)], [false, true, "LociThing(invalid)"])
	expect_error(ada.get_motion, "has been freed", {})
	expect_error(ada.report.bind(Vector3.ZERO), "has been freed", ERR_DOES_NOT_EXIST)


func test_nodes_that_are_freed_under_the_stage_and_the_observer() -> void:
	var simulation := simulation_of(world_at("inn", ["thing.ostler.host={scene='res://tests/none.tscn'}"]))
	simulation.update = 0
	var eye := Node3D.new()
	var observer := LociObserver.new()
	var stage := LociStage.new()
	stage.default_scene = scene_of(Node3D.new(), [LociActor.new()])
	for node: Node in [eye, observer, stage]:
		add_child(node)
	observer.follows = eye.get_path()
	await frames(10)
	expect(Array(errors.messages).filter(func(it: String) -> bool: return "`ostler` names the scene" in it).size(), 1)
	errors.messages.clear()
	expect(stage.get_child_count(), 3)
	stage.get_node_for("ada").free()
	stage.get_node_for("ben").get_child(0).free()
	await frames(2)
	expect(stage.get_child_count(), 3)
	eye.free()
	await frames(2)
	simulation.free()
	await frames(2)
	expect(stage.get_child_count(), 0)


func test_handlers_may_command_and_load() -> void:
	var simulation := simulation_of(world_at("inn"))
	var save := simulation.to_bytes()
	var stage := LociStage.new()
	stage.default_scene = scene_of(Node3D.new(), [])
	add_child(stage)
	stage.entered.connect(func(_node: Node, thing: LociThing) -> void: thing.suspend(), CONNECT_ONE_SHOT)
	stage.entered.connect(func(_node: Node, _thing: LociThing) -> void: simulation.from_bytes(save))
	simulation.submit("observe pub")
	await frames(3)
	expect(stage.get_child_count(), 0)
	var deeds := []
	var go_back := func(_actor: String, what: String, _target: String) -> void:
		deeds.append(what)
		simulation.from_bytes(save)
	simulation.did.connect(go_back)
	simulation.advance(600.0)
	expect([deeds.size(), simulation.get_time()], [1, 0.0])


func test_handlers_may_free_the_stage_and_the_simulation() -> void:
	var simulation := simulation_of(world_at("inn"))
	var stages := [LociStage.new(), LociStage.new()]
	for stage: LociStage in stages:
		stage.default_scene = scene_of(Node3D.new(), [])
	add_child(stages[0])
	simulation.submit("observe pub")
	await frames(2)
	var strike := func(_actor: String, _what: String, _target: String) -> void: stages[0].free()
	simulation.did.connect(strike, CONNECT_ONE_SHOT)
	simulation.advance(600.0)
	await frames(2)
	expect(is_instance_valid(stages[0]), false)
	stages[1].entered.connect(func(_node: Node, _thing: LociThing) -> void: simulation.free(), CONNECT_ONE_SHOT)
	add_child(stages[1])
	await frames(4)
	expect([is_instance_valid(simulation), stages[1].get_child_count()], [false, 0])


func test_an_observer_in_a_world_with_no_origins_says_so_once() -> void:
	var simulation := simulation_of(world_at("valley"))
	var observer := LociObserver.new()
	add_child(Camera3D.new())
	add_child(observer)
	expect_error(observer.update, "has an `origin`", null)
	await frames(3)
	observer.area = "village-1/pub"
	observer.update()
	simulation.advance(1.0)
	expect(simulation.get_thing("village-1/pub").is_expanded(), true)
