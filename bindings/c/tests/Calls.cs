// The wrapper's calls that the sample leaves out.

using System;
using System.Collections.Generic;
using GeniusLoci;
using static Checks;

static class Calls
{
    static void BadInput(World inn, Simulation sim)
    {
        ulong before = sim.Hash();
        Id ada = sim.Find("ada"), pub = sim.Find("pub");
        Place nowhere = Place.Near(pub, new Point(double.NaN, 0, 0));
        Check(Refusal(() => sim.Submit(Command.Teleport(ada, nowhere))) == Status.BadArgument);
        Check(Refusal(() => sim.Find(null)) == Status.NullPointer);
        Check(Refusal(() => sim.ChangeWorld(null)) == Status.NullPointer);
        Check(Refusal(() => Simulation.FromBytes(new byte[40], inn)) == Status.BadSnapshot);
        Check(sim.TrySubmit(Command.Done(ada, 7)).Status == Status.TicketClosed);
        Check(Refusal(() => sim.Find("Žofie")) == Status.NoSuchThing && LociException.LastMessage.Contains("Žofie"));
        Check(sim.Hash() == before);
    }

    static void Reading(World inn, Simulation sim)
    {
        Progress progress = sim.AdvanceWithin(TimeSpan.FromHours(1), TimeSpan.Zero);
        Check(progress.Remaining > TimeSpan.Zero && progress.Advanced + progress.Remaining == TimeSpan.FromHours(1));
        var ids = new Id[2];
        Check(sim.FindAll(new[] { "purse", "landlord" }, ids) == Status.Ok);
        Check(sim.Prop(ids[0], new Symbol("owner")).Thing == ids[1]);
        Thing purse = sim.Read(ids[0]);
        Check(purse.Position.Point.Z == 5 && purse.Position.Facing == 180 && purse.Host == inn.Host("kind.purse"));
        Check(sim.Name(purse.Holder) == "pub" && sim.Why(ids[1]).Contains("keep_the_bar"));
    }

    static void Patching(World inn, Simulation sim)
    {
        Id stale = sim.Find("ada");
        using (World patched = inn.WithPack("spare.toml", "thing.spare = { kind = 'purse', in = 'loft' }"))
            sim.ChangeWorld(patched);
        Check(sim.Migration().Contains("added thing spare") && sim.MigrationJson().Contains("\"spare\""));
        Check(Refusal(() => sim.Read(stale)) == Status.NoSuchThing);
    }

    static void TakingPart(World inn, Simulation sim)
    {
        const string pack = "kind.booth = { specialists = ['queue'], props.owed = { toward = 'any', start = 2 } }\n"
            + "thing.booth = { kind = 'booth', in = 'pub', at = 'bar' }";
        using (World larger = inn.WithPack("booth.toml", pack)) sim.ChangeWorld(larger);
        Id hero = sim.Submit("spawn player in pub at door as hero"), booth = sim.Find("booth");
        Check(sim.GivenName(hero) == "hero" && sim.Toward(booth, new Symbol("owed"), hero).Number == 2);
        sim.Submit(Command.Join(hero, new Symbol("queuer"), booth));
        Check(sim.Prop(booth, new Symbol("queuer_first")).Thing == hero);
        sim.Submit(Command.Quit(hero, new Symbol("queuer")));
        sim.Submit(Command.Travel(hero, sim.Find("loft")));
        sim.AllowTrailing(TimeSpan.FromMinutes(1));
        sim.Advance(TimeSpan.FromMinutes(10));
        sim.Settle();
        Check(sim.Name(sim.Read(hero).Holder) == "loft");
    }

    static void FromFiles()
    {
        var files = new Dictionary<string, string> { ["world.toml"] = "area.hall = { count = 1 }" };
        using (World world = World.FromFiles(files, "area.hall.count=2"))
        using (var sim = new Simulation(world, 1))
            Check(sim.StateJson().Contains("hall-2"));
    }

    static void Stories()
    {
        using (World world = World.BuiltIn("valley", "area.village.count=1"))
        using (var sim = new Simulation(world, 1))
        {
            sim.Advance(TimeSpan.FromHours(2));
            Id anna = sim.Find("village-1/anna");
            Check(sim.Recall(anna, new Recall { To = TimeSpan.FromMinutes(1) }).Contains("\"from_ms\":"));
            Check(sim.Recall(anna, new Recall { From = TimeSpan.FromHours(3) }).Contains("\"episodes\":[]"));
            Check(sim.HistoryJson(anna).Contains("\"of\":\"village-1/anna\""));
            Check(sim.PlotsJson().Contains("\"courting\":1"));
        }
    }

    static void SavingInTheBackground(World inn, Simulation sim)
    {
        ulong then = sim.Hash();
        Simulation copy = sim.Copy();
        var saving = System.Threading.Tasks.Task.Run(() => { using (copy) return copy.Save(); });
        sim.Advance(TimeSpan.FromHours(1));
        using (Simulation resumed = Simulation.FromBytes(saving.Result)) Check(resumed.Hash() == then);
    }

    static void Main(string[] arguments)
    {
        using (World inn = World.BuiltIn("inn"))
        {
            Action<World, Simulation>[] tests = { BadInput, Reading, Patching, TakingPart, SavingInTheBackground };
            foreach (var test in tests)
                using (var sim = new Simulation(inn, 1)) test(inn, sim);
        }
        FromFiles();
        Stories();
        Fair.Run(arguments[0]);
    }
}
