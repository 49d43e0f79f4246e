// The wrapper's side of what fair.c tests.

using System;
using GeniusLoci;
using static Checks;

static class Fair
{
    static Symbol S(string text) => new Symbol(text);
    static TimeSpan Seconds(double seconds) => TimeSpan.FromSeconds(seconds);
    static bool IsAt(Point point, double x, double y, double z) => point.X == x && point.Y == y && point.Z == z;

    static WorldEvent SkipTo(Simulation sim, Topic topic, string about)
    {
        Check(sim.Skip(Seconds(3600), new Filter(topic) { About = sim.Find(about) }, out WorldEvent heard));
        return heard;
    }

    static void Setting(World fair, Simulation sim)
    {
        const string motto = "'\"; remove Žofie 🍺";
        Id ann = sim.Find("ann");
        Command[] all =
        {
            Command.Set(ann, S("merry"), true), Command.Set(ann, S("luck"), -2.5), Command.Set(ann, S("motto"), motto),
            Command.Set(ann, S("friend"), sim.Find("bob")), Command.SetToward(ann, S("owed"), sim.Find("cy"), 7),
            Command.SetGoods(sim.Find("stall"), S("coal"), 9),
        };
        Check(sim.SubmitAll(all) == Status.Ok && sim.Evaluate("ann.merry and ann.friend == bob").IsTrue);
        Check(sim.Evaluate("ann.luck + ann.owed(cy) + stall.coal").Number == 13.5);
        Check(sim.Evaluate("ann.motto").Text.ToString() == motto);
        var found = new Id[2];
        Check(sim.Select(new Query { Matching = S("self.luck < 0") }, found) == 1 && found[0] == ann);

        Check(Refusal(() => sim.Submit(Command.Set(ann, S("luck"), "3"))) == Status.Refused);
        Check(Refusal(() => sim.Submit(Command.Set(ann, S("luck"), double.NaN))) == Status.BadArgument);
        Check(Refusal(() => sim.Select(new Query { Matching = S("self.") }, found)) == Status.Refused);
        Check(Refusal(() => sim.Evaluate(null)) == Status.NullPointer);
    }

    static void Carrying(World fair, Simulation sim)
    {
        Id[] ids = { sim.Find("ann"), sim.Find("bench") };
        sim.Submit("do remove bench");
        using (World patched = fair.WithPack("salt.toml", "goods.salt = {}")) sim.ChangeWorld(patched);
        Check(ids[0] != sim.Find("ann") && sim.Carry(ids[0]) == sim.Find("ann"));
        Check(Refusal(() => sim.Carry(ids[1])) == Status.NoSuchThing);
        Check(sim.CarryAll(ids) == Status.NoSuchThing && ids[0] == sim.Find("ann") && ids[1].IsNone);
    }

    static void Moving(World fair, Simulation sim)
    {
        Check(fair.Space.UnitsPerTile == 100 && fair.Space.IsZUp && fair.Space.IsLeftHanded);
        sim.Advance(Seconds(1.5));
        Id[] ids = { sim.Find("walker"), sim.Find("gong"), sim.Find("carter") };
        ThingMotion walk = sim.Motion(ids[0]);
        Check(IsAt(walk.Point, 1300, 2150, 0) && IsAt(walk.Velocity, 100, 0, 0) && walk.Speed == 100 && walk.HasFacing);
        var motions = new ThingMotion[3];
        Check(sim.MotionOfAll(ids, motions) == Status.Ok && motions[1].Facing == 90);
        var route = new Waypoint[2];
        Check(sim.Route(ids[0], route) == 2 && IsAt(route[1].Point, 1450, 2150, 0) && route[1].Arrives == Seconds(3));
        sim.Advance(Seconds(148.5));
        Journey journey = sim.Journey(ids[2]);
        Check(journey.Progress == 0.25 && journey.To.Area == sim.Find("mill") && journey.Arrives == Seconds(600));
        var journeys = new Journey[3];
        Check(sim.JourneyOfAll(ids, journeys) == Status.Ok && !journeys[0].IsUnderWay && journeys[2].IsUnderWay);

        Place place = sim.PlaceAt(new Point(1410, 2290, 0));
        Id hero = sim.Submit(Command.Spawn(S("player"), place));
        sim.Submit(Command.Join(hero, S("sitter"), sim.Find("stall")));
        var roles = new Role[1];
        Check(place.Holder == sim.Find("green") && sim.Read(hero).Position.Tile.X == 4 && sim.Roles(hero, roles) == 1);
        Check(roles[0].Name == S("sitter") && roles[0].Slot == sim.Find("bench") && roles[0].SlotNumber == 1);
        Check(Refusal(() => sim.Motion(new Id(12345))) == Status.NoSuchThing);
        Check(Refusal(() => sim.Roles(default(Id), roles)) == Status.NoSuchThing);
        Check(Refusal(() => sim.PlaceAt(new Point(double.NaN, 0, 0))) == Status.BadArgument);
    }

    static void Remembering(World fair, Simulation sim)
    {
        WorldEvent heard = SkipTo(sim, Topic.Heard, "cy");
        Fact fact = sim.EventFact(heard);
        Check(fact.What == S("brawl") && fact.At == Seconds(1205) && fact.Area == sim.Find("green"));
        Check(fact.Says == "bob hit ann" && fact.Parts[1].Name == S("victim") && fact.Parts[1].Thing == sim.Find("ann"));

        Recollection memory = sim.Recollect(sim.Find("cy"), new Recall { About = sim.Find("bob") });
        Episode told = memory.Episodes[0];
        Check(told.How == Experience.Told && told.What == fact.What && told.From == heard.Time);
        Check(told.ToldBy[0] == sim.Find("ann") && told.Fact.Says == fact.Says && memory.Text.Contains(told.Text));
        Check(told.Meetings[1].Actor == sim.Find("carter") && told.Meetings[1].From == Seconds(600));
        Check(memory.Opinions[0].Number < -39 && memory.LastSeen.Holder == fact.Area && memory.LastSeen.At == fact.At);
        Annal annal = sim.History()[0];
        Check(annal.Fact.Says == fact.Says && annal.KnownBy == 5 && annal.Date == "day 1" && annal.Text.Contains("hit"));

        sim.Advance(TimeSpan.FromHours(71));
        memory = sim.Recollect(sim.Find("walker"));
        Check(memory.Routines[0].What == S("ringing") && memory.Routines[0].Daily == TimeSpan.FromHours(4));
        Check(memory.LastSeen == null && Array.Exists(memory.Episodes, it => it.Fact == null));
        Check(sim.Recollect(sim.Find("walker"), new Recall { OnlyNews = true }).Episodes.Length == 1);
        Check(Refusal(() => sim.Recollect(sim.Find("bell"))) == Status.Refused);
        Check(Refusal(() => sim.History(new Id(12345))) == Status.NoSuchThing);
    }

    static void Plotting(World fair, Simulation sim)
    {
        sim.Advance(Seconds(60));
        Plot wake = sim.Plots()[1];
        PlotTransition scene = wake.Transitions[0];
        Check(wake.Name == S("wake") && !wake.IsOver && wake.Cast[0].Thing == sim.Find("dot") && wake.Failure == "");
        Check(scene.Deadline == Seconds(1500) && scene.LastFired == null && scene.Otherwise[0] == S("missed"));

        WorldEvent fired = SkipTo(sim, Topic.Fired, "bob");
        PlotEvent report = sim.EventPlot(fired);
        Check(report.Transition == S("report") && report.Instance == 1 && report.Cast[0].Name == S("culprit"));
        Plot[] plots = sim.Plots();
        PlotInstance open = plots[0].Instances[0];
        Check(plots[1].IsOver && plots[0].Transitions[0].IsEnabled && plots[0].Transitions[1].Opens == 2);
        Check(open.Places[0].Place == S("open") && open.Values[0].Name == S("harm") && open.Values[0].Value.Number == 3);
        Check(open.Waits[0].Transition == S("forget") && open.Text.Contains(open.Waits[0].Words));
        Check(Refusal(() => sim.EventFact(fired)) == Status.BadArgument);
    }

    static void Costing(World fair, Simulation sim)
    {
        Check(Refusal(() => sim.Costs()) == Status.Refused);
        sim.RecordCosts(GeniusLoci.Costing.Settlements);
        sim.Advance(Seconds(900));
        Costs costs = sim.Costs();
        Check(Math.Abs(costs.Settlements[0].Seconds + costs.Settlements[1].Seconds - costs.WorkSeconds) < 1e-8);
        Check(costs.Goals.Length == 0 && sim.LeastTimeOn(0) < sim.LeastTimeOn(1));
        sim.RecordCosts(GeniusLoci.Costing.Rules);
        sim.Advance(Seconds(3600));
        Check(Array.Exists(sim.Costs().Activities, it => it.Name == S("ringing") && it.Count > 0));
    }

    static void Running(World fair, Simulation sim)
    {
        Runner runner = sim.StartRunner();
        Check(Refusal(() => sim.Advance(Seconds(1))) == Status.Refused);
        runner.Advance(Seconds(60));
        ulong wrong = runner.Submit("suspend nobody");
        runner.Submit(Command.Spawn(S("bell"), sim.Find("mill")));
        runner.SubmitAll(new[] { Command.Set(sim.Find("ann"), S("luck"), 4) });
        runner.Show(sim.Find("bob"), new[] { sim.Find("bell") });
        Check(sim.Now == TimeSpan.Zero);
        runner.Wait();
        Check(sim.Now == Seconds(60) && sim.Evaluate("ann.luck").Number == 4 && runner.Backlog == 0);
        Check(runner.TryTakeNotice(out Notice notice) && notice.Request == wrong && notice.Message.Contains("nobody"));
        Check(runner.TryTakeNotice(out notice) && notice.Spawned == sim.Find("mill/spawned-1"));

        Id walker = sim.Find("walker");
        Check(!runner.TryTakeNotice(out notice) && !sim.Motion(walker).Area.IsNone);
        runner.Refresh();
        long before = GC.GetAllocatedBytesForCurrentThread();
        for (int frame = 0; frame < 60; frame++)
        {
            runner.Advance(Seconds(1));
            runner.Refresh();
            runner.TryTakeNotice(out notice);
            sim.Motion(walker);
        }
        Check(GC.GetAllocatedBytesForCurrentThread() == before);
        runner.Dispose();
        sim.Advance(Seconds(60));
        Check(sim.Now == Seconds(180) && IsDisposed(runner.Refresh));

        using (Runner orphan = sim.StartRunner())
        {
            sim.Dispose();
            Check(IsDisposed(orphan.Wait) && IsDisposed(() => sim.Plots()));
        }
    }

    public static void Run(string path)
    {
        using (World fair = World.FromPath(path))
        {
            Action<World, Simulation>[] tests = { Setting, Carrying, Moving, Remembering, Plotting, Costing, Running };
            foreach (var test in tests)
                using (var sim = new Simulation(fair, 1)) test(fair, sim);
        }
        Check(Refusal(() => World.FromPath(path + ".missing")) == Status.Mistakes);
    }
}
