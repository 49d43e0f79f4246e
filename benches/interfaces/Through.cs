// The features through the C# wrapper. trial.rs tells what the arguments are, and how a feature is timed.

using System;
using System.IO;
using System.Runtime.InteropServices;
using GeniusLoci;

static class Through
{
    const int Rounds = 3, Frames = 600;
    const double RoundSeconds = 0.05;
    static readonly TimeSpan Hour = TimeSpan.FromHours(1), Frame = TimeSpan.FromSeconds(0.5);
    static readonly Id[] Ids = new Id[1 << 16];
    static readonly Thing[] Things = new Thing[Ids.Length];
    static readonly WorldEvent[] Events = new WorldEvent[256];
    static Simulation sim;

    // In microseconds. The runtime's own count of processor time moves in steps of ten milliseconds.
    [DllImport("libc")]
    static extern IntPtr clock();

    static double Seconds(int count, Action work)
    {
        long began = clock().ToInt64();
        for (int nth = 0; nth < count; nth++) work();
        return (clock().ToInt64() - began) / 1e6;
    }

    static void Report(string feature, double seconds) =>
        Console.WriteLine(FormattableString.Invariant($"{feature} {seconds}"));

    static void Once(string feature, int count, Action prepare, Action work)
    {
        for (int round = 0; round < Rounds; round++)
        {
            prepare?.Invoke();
            Report(feature, Seconds(count, work) / count);
            sim.Dispose();
        }
    }

    static void Often(string feature, Action work)
    {
        for (int count = 1, rounds = 0; rounds < Rounds;)
        {
            double took = Seconds(count, work);
            if (took < RoundSeconds)
            {
                count *= 4;
                continue;
            }
            Report(feature, took / count);
            rounds++;
        }
    }

    static void ReadAll(QueryFlags flags)
    {
        int total = sim.Select(new Query { Flags = flags }, Ids);
        if (sim.ReadAll(new ReadOnlySpan<Id>(Ids, 0, total), Things) != Status.Ok)
            throw new InvalidOperationException(LociException.LastMessage);
    }

    static void Main(string[] arguments)
    {
        string path = arguments[0], size = arguments[1], effect = $"do make 1 {arguments[6]} in {arguments[5]}";
        World patched = World.FromPath(path, size, arguments[2]);
        byte[] snapshot = File.ReadAllBytes(arguments[3]);
        Action load = () => sim = Simulation.FromBytes(snapshot);
        load();
        Id area = sim.Find(arguments[4]), actor = sim.Find(arguments[5]);
        var good = new Symbol(arguments[6]);
        sim.Dispose();

        Once("start", 1, null, () => { using (World world = World.FromPath(path, size)) sim = new Simulation(world, 1); });
        Once("load", 1, null, load);
        Once("patch", 1, null, () => sim = Simulation.FromBytes(snapshot, patched));
        Once("hour", 1, load, () => sim.Advance(Hour));
        Once("events", 1, load + (() => sim.Subscribe(default(Filter))), () =>
        {
            sim.Advance(Hour);
            while (sim.DrainEvents(Events) == Events.Length) continue;
        });
        Once("frame", Frames, load + (() => sim.Submit(Command.Observe(area))), () =>
        {
            sim.Advance(Frame);
            ReadAll(QueryFlags.Actors | QueryFlags.Expanded);
        });

        load();
        Often("save", () => sim.Save());
        Often("hash", () => sim.Hash());
        Often("good", () => sim.Goods(actor, good));
        Often("actors", () => ReadAll(QueryFlags.Actors));
        Often("area", () => sim.StateJson(area));
        Often("state", () => sim.StateJson());
        Often("why", () => sim.Why(actor));
        Often("recall", () => sim.Recall(actor));
        Often("effect", () => sim.Submit(effect));
    }
}
