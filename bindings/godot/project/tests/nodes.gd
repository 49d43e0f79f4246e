extends "res://tests/case.gd"
## Each node by itself, on small worlds.

const FLAT := """
world.use = ["standard"]
membrane.keep = 0
space = { units_per_tile = 16, up = "z", handedness = "left" }
area.yard = { origin = [160, 32, 0], map = "a......b" }
area.barn = { origin = [900, 0, 0], map = "..." }
interaction.ring = { takes = "10s", host = { animation = "pull" } }
kind.bell.suffers = ["ring"]
kind.ringer = { is = "person", performs = ["ring"], goals = ["call"], props.motto = "" }
goal.call.do = "ring(bell)"
thing.bell = { kind = "bell", in = "yard", at = "b" }
thing.anna = { kind = "ringer", in = "yard", at = "a" }
"""


func stage_of(root: Node, children: Array[Node] = []) -> LociStage:
	var stage := LociStage.new()
	stage.default_scene = scene_of(root, children)
	add_child(stage)
	return stage


func named(node: Node, title: String) -> Node:
	node.name = title
	return node


func test_the_valley_has_the_commands_hash_however_its_frames_fall() -> void:
	var simulation := simulation_of(world_at("valley"))
	simulation.update = 0
	simulation.speed = 7000.0
	simulation.budget_ms = 1.0
	simulation.trailing = 600.0
	await frames(30)
	simulation.update = 2
	expect(simulation.get_time() > 0.0, true)
	expect(simulation.advance(86400.0 - simulation.get_time()), OK)
	leave("valley.hash", simulation.get_hash().to_utf8_buffer())


func test_a_flat_scene_follows_its_actor_while_a_camera_is_near() -> void:
	var simulation := simulation_of(world_of(FLAT))
	var camera := Camera2D.new()
	camera.position = Vector2(200, 40)
	add_child(camera)
	add_child(LociObserver.new())
	var stage := stage_of(Node2D.new(), [named(LociActor.new(), "Actor")])
	var told := []
	var listen := func(node: Node, thing: LociThing) -> void:
		told.append(thing.get_name())
		node.get_node("Actor").interaction_changed.connect(
			func(what: String, host: Variant) -> void: told.append([what, host])
		)
		node.get_node("Actor").walking_changed.connect(told.append)
	stage.entered.connect(listen)
	stage.exiting.connect(func(_node: Node) -> void: told.append("gone"))
	await frames(2)
	simulation.advance(1.25)
	await frames(2)
	expect(stage.get_node_for("anna").position, Vector2(188, 40))
	expect(simulation.get_thing("anna").get_route().size(), 5)
	simulation.advance(6.0)
	await frames(2)
	camera.position = Vector2(890, 0)
	await frames(2)
	simulation.advance(60.0)
	await frames(2)
	expect(told, ["anna", ["ring", {"animation": "pull"}], false, "gone"])
	expect([stage.get_child_count(), simulation.get_thing("barn").is_expanded()], [0, true])


func test_a_flat_body_walks_by_its_agent_and_fails_where_there_is_no_way() -> void:
	for width: float in [128.0, 48.0]:
		var simulation := simulation_of(world_of(FLAT))
		simulation.update = 1
		simulation.speed = 4.0
		simulation.submit("observe yard")
		var region := NavigationRegion2D.new()
		region.navigation_polygon = NavigationPolygon.new()
		region.navigation_polygon.vertices = [Vector2(0, 0), Vector2(width, 0), Vector2(width, 16), Vector2(0, 16)]
		region.navigation_polygon.add_polygon([0, 1, 2, 3])
		region.position = Vector2(160, 32)
		add_child(region)
		var body := LociBody.new()
		body.actor = LociActor.new()
		body.agent = NavigationAgent2D.new()
		var stage := stage_of(CharacterBody2D.new(), [named(body.actor, "Actor"), named(body.agent, "Agent"), body])
		var rung := []
		simulation.did.connect(func(_actor: String, what: String, _target: String) -> void: rung.append(what))
		await frames(5 * 60)
		var anna := simulation.get_thing("anna")
		expect([anna.is_driven(), rung], [true, ["ring"] if width > 100.0 else []])
		expect(anna.get_position().tile.x in ([6] if width > 100.0 else [1, 2]), true)
		var scene := stage.get_node_for(anna)
		anna.suspend()
		anna.teleport({"area": "yard", "tile": Vector2i(0, 0)})
		await frames(3)
		expect(
			[scene.position, scene.velocity, anna.get_point()], [Vector2(168, 40), Vector2.ZERO, Vector3(168, 40, 0)]
		)
		stage.exiting.connect(func(node: Node) -> void: node.reparent(region))
		simulation.submit("leave yard")
		await frames(5)
		expect([anna.is_driven(), scene.get_node("Actor").thing == null], [false, true])
		stage.free()
		simulation.free()
		region.free()


func test_signals_follow_what_is_connected_and_subscribed() -> void:
	var simulation := simulation_of(world_at("inn"))
	var heard := []
	simulation.emitted.connect(
		func(what: String, _actor: String, values: Dictionary) -> void: heard.append([what, values])
	)
	simulation.submit("do emit toast(to = ada, cups = 2)")
	simulation.advance(1.0)
	expect(heard, [["toast", {"to": "ada", "cups": 2}]])
	heard.clear()
	simulation.event.connect(func(event: Dictionary) -> void: heard.append(event.actor + " " + event.what))
	var subscription := simulation.subscribe({"topics": ["did"], "about": simulation.get_thing("landlord")})
	simulation.from_bytes(simulation.to_bytes())
	simulation.advance(45.0)
	expect(heard, ["landlord polish"])
	simulation.unsubscribe(subscription)
	expect(simulation.skip(3600.0, {"topics": ["did"], "named": "muck_out"}).t, 1200_000)


func test_a_thing_and_its_scene_outlast_a_patch_and_a_text_stays_a_text() -> void:
	var simulation := simulation_of(world_of(FLAT))
	simulation.submit("observe yard")
	var stage := stage_of(Node3D.new())
	var anna := simulation.get_thing("anna")
	var motto := '\'); remove bell # "é"\n'
	expect(anna.set_prop("motto", motto), OK)
	await frames(2)
	var scene := stage.get_node_for(anna)
	var old_id := anna.get_id()
	world_of(FLAT + "thing.abe = { kind = 'ringer', in = 'yard' }")
	expect([simulation.reload_world(), stage.get_node_for(anna)], [OK, scene])
	await frames(2)
	expect([anna.get_name(), anna.get_prop("motto"), stage.get_child_count()], ["anna", motto, 2])
	expect(stage.get_node_for(anna), scene)
	expect_error(simulation.get_thing.bind(old_id), "stale", null)
	world_of(FLAT.replace('at = "a" }', 'at = "a", host.scene = "res://demo/figure.tscn" }'))
	simulation.reload_world()
	await frames(2)
	expect(stage.get_node_for(anna).has_node("Head"), true)


func test_a_packed_world_needs_no_files() -> void:
	var packed := world_of(FLAT).pack()
	DirAccess.remove_absolute("user://level.toml")
	expect(simulation_of(packed).get_thing("bell").get_position().point, Vector3(280, 40, 0))
	packed.path = "inn"
	expect(simulation_of(packed).has_thing("landlord"), true)


func test_a_body_with_no_navigation_mesh_is_left_to_the_stage() -> void:
	var simulation := simulation_of(world_of(FLAT))
	simulation.submit("observe yard")
	var body := LociBody.new()
	body.actor = LociActor.new()
	body.agent = NavigationAgent2D.new()
	var stage := stage_of(Node2D.new(), [body.actor, body.agent, body])
	await frames(30)
	simulation.advance(8.0)
	await frames(2)
	expect(stage.get_node_for("anna").position, Vector2(264, 40))


func test_a_player_follows_a_teleport_and_walks_into_another_settlement() -> void:
	var simulation := simulation_of(world_of(FLAT))
	var hero := Node2D.new()
	var player := LociPlayer.new()
	hero.position = Vector2(170, 40)
	hero.add_child(player)
	add_child(hero)
	await frames(2)
	player.thing.teleport(Vector2(260, 41))
	await frames(2)
	expect(hero.position, Vector2(264, 40))
	hero.position = Vector2(905, 3)
	await frames(2)
	expect([player.thing.get_holder().get_name(), hero.position], ["barn", Vector2(905, 3)])
	var near := simulation.select({"near": Vector2(280, 40), "within": 1})
	expect(near.map(func(thing: LociThing) -> String: return thing.get_name()), ["bell"])


func test_scenes_go_under_the_level_and_are_freed_there() -> void:
	var simulation := simulation_of(world_of(FLAT))
	simulation.submit("observe yard")
	var level := Node2D.new()
	level.position = Vector2(100, 100)
	add_child(level)
	var stage := stage_of(Node2D.new())
	stage.parent_path = level.get_path()
	stage.entered.connect(func(_node: Node, _thing: LociThing) -> void: stage.update(0.0))
	for time in 3:
		simulation.from_bytes(simulation.to_bytes())
		await frames(2)
	expect([level.get_child_count(), level.get_child(0).global_position], [1, Vector2(168, 40)])
	stage.free()
	await frames(2)
	expect(level.get_child_count(), 0)


func test_events_keep_their_order_when_a_handler_advances() -> void:
	var simulation := simulation_of(world_at("inn"))
	var times := []
	var hurry := func(event: Dictionary) -> void:
		times.append(event.t)
		if times.size() == 1:
			simulation.advance(60.0)
	simulation.event.connect(hurry)
	simulation.advance(60.0)
	var sorted := times.duplicate()
	sorted.sort()
	expect([times, times.back() > 60_000], [sorted, true])
