// A tiny game loop. A player walks into the pub, takes over the bodies nearby, steals, sleeps, saves and loads.
// It gives the commands of examples/tiny_game.rs in the same frames, and prints the same hash.
// Then it plays on, to show that a frame allocates nothing.

using System;
using System.Collections.Generic;
using GeniusLoci;

sealed class TinyGame : IDisposable
{
    static readonly TimeSpan FrameTime = TimeSpan.FromMilliseconds(100);
    static readonly TimeSpan Patience = TimeSpan.FromSeconds(30);
    static readonly Symbol Thirst = new Symbol("thirst"), Ale = new Symbol("ale");
    const int BodiesMax = 32;

    struct Act
    {
        public Intent Intent;
        public TimeSpan Through;
    }

    readonly Simulation sim;
    readonly Id player;
    // What each body is acting out, and when it will be through. A real game has a navmesh and animations for this.
    readonly List<Act> acting = new List<Act>(BodiesMax);
    readonly WorldEvent[] events = new WorldEvent[16];
    readonly Command[] commands = new Command[BodiesMax];
    readonly Id[] bodies = new Id[BodiesMax], nearby = new Id[BodiesMax];
    readonly Thing[] things = new Thing[BodiesMax];
    readonly Value[] thirsts = new Value[BodiesMax];
    readonly ulong[] ales = new ulong[BodiesMax];
    readonly Offer[] offers = new Offer[16];
    int bodyCount, eventsHeard, commandsGiven, actionsDrawn;

    TinyGame(World inn)
    {
        sim = new Simulation(inn, 1);
        sim.StartJournal();
        sim.Subscribe(new Filter(Topic.Intent, Topic.Cancelled, Topic.Emitted));
        sim.Submit(Command.Observe(sim.Find("village")));
        player = sim.Submit(Command.Spawn(new Symbol("player"), Place.AtAnchor(sim.Find("yard"), new Symbol("gate"))));
    }

    public void Dispose() => sim.Dispose();

    static void Must(Status status)
    {
        if (status != Status.Ok) throw new InvalidOperationException(LociException.LastMessage);
    }

    void SubmitAll(int count)
    {
        Must(sim.SubmitAll(new ReadOnlySpan<Command>(commands, 0, count)));
        commandsGiven += count;
    }

    void Hear(ref WorldEvent heard, TimeSpan now)
    {
        eventsHeard++;
        switch (heard.Topic)
        {
            case Topic.Intent:
                acting.Add(new Act { Intent = heard.Intent, Through = now + heard.Intent.Takes });
                break;
            case Topic.Cancelled:
                for (int index = acting.Count - 1; index >= 0; index--)
                {
                    Intent intent = acting[index].Intent;
                    if (intent.Actor == heard.Actor && intent.Ticket == heard.Ticket) acting.RemoveAt(index);
                }
                break;
            case Topic.Emitted:
                Console.WriteLine("heard " + heard.What);
                break;
        }
    }

    void Answer(Intent intent)
    {
        // An answer just given may have changed another's mind.
        if (sim.Read(intent.Actor).Intent.Ticket != intent.Ticket) return;
        int count = 0;
        if (intent.IsWalk) commands[count++] = Command.Report(intent.Actor, Place.Near(intent.To.Area, intent.To.Point));
        commands[count++] = Command.Done(intent.Actor, intent.Ticket);
        SubmitAll(count);
    }

    int ActorsNearPlayer(Id[] room)
    {
        var query = new Query { Flags = QueryFlags.Actors, Centre = player, Distance = 8 };
        return Math.Min(sim.Select(query, room), room.Length);
    }

    // Reads all that a game would put on screen. Reading changes nothing.
    void Draw()
    {
        var ids = new ReadOnlySpan<Id>(nearby, 0, ActorsNearPlayer(nearby));
        Must(sim.ReadAll(ids, things));
        Must(sim.PropOfAll(ids, Thirst, thirsts));
        Must(sim.GoodsOfAll(ids, Ale, ales));
        sim.Offers(player, nearby[ids.Length - 1], offers);
        for (int index = 0; index < ids.Length; index++)
        {
            if (things[index].Is(ThingFlags.Acting) && things[index].Action.Host.ToString() != "") actionsDrawn++;
        }
    }

    void Frame()
    {
        sim.Advance(FrameTime);
        TimeSpan now = sim.Now;
        for (int count = events.Length; count == events.Length;)
        {
            count = sim.DrainEvents(events);
            for (int index = 0; index < count; index++) Hear(ref events[index], now);
        }
        for (int index = 0; index < acting.Count; index++)
        {
            if (acting[index].Through > now) continue;
            Answer(acting[index].Intent);
            acting.RemoveAt(index--);
        }
        Draw();
    }

    void Play(int seconds)
    {
        for (int frames = 0; frames < seconds * 10; frames++) Frame();
    }

    void Walk(string area, double x, double y, double z)
    {
        sim.Submit(Command.Report(player, Place.Near(sim.Find(area), new Point(x, y, z))));
        Play(2);
    }

    void EnterThePub()
    {
        Walk("yard", 0.0, 0.0, -2.5);
        Walk("pub", 0.2, 0.0, 0.4);
        for (int index = 0, count = ActorsNearPlayer(nearby); index < count; index++)
        {
            if (nearby[index] != player) bodies[bodyCount++] = nearby[index];
        }
        for (int index = 0; index < bodyCount; index++) commands[index] = Command.Drive(bodies[index], Patience);
        SubmitAll(bodyCount);
    }

    void Steal()
    {
        Walk("pub", 2.8, 0.0, 4.6);
        Id purse = sim.Find("purse");
        for (int index = 0, count = Math.Min(sim.Offers(player, purse, offers), offers.Length); index < count; index++)
        {
            Offer offer = offers[index];
            Console.WriteLine(offer.What + ": " + (offer.IsPossible ? "possible" : sim.Obstacle(player, purse, offer.What)));
        }
        sim.Submit(Command.Request(player, new Symbol("steal"), purse));
        Play(70);
        for (int index = 0; index < bodyCount; index++) commands[index] = Command.Release(bodies[index]);
        SubmitAll(bodyCount);
    }

    void SleepEightHours()
    {
        Walk("loft", 1.0, 3.0, 1.0);
        sim.Submit(Command.Request(player, new Symbol("sleep"), sim.Find("cot")));
        TimeSpan night = TimeSpan.FromHours(8), morning = sim.Now + night;
        var attack = new Filter(Topic.Emitted) { Named = new Symbol("attacked"), About = player };
        if (sim.Skip(night, attack, out _)) Console.WriteLine("woken at " + sim.Date());
        sim.Advance(morning - sim.Now);
    }

    static void PlayTheStory(World inn)
    {
        using (var game = new TinyGame(inn))
        {
            game.EnterThePub();
            Console.WriteLine($"driving {game.bodyCount} bodies");
            game.Play(60);
            game.Steal();
            game.SleepEightHours();
            using (Simulation loaded = Simulation.FromBytes(game.sim.Save()))
            {
                loaded.Advance(TimeSpan.FromHours(1));
                Console.WriteLine($"hash {loaded.Hash():x16}");
            }
            using (var replayed = new Simulation(inn, 1))
            {
                replayed.Replay(game.sim.Journal());
                if (replayed.Hash() != game.sim.Hash()) throw new Exception("the journal replays to another state");
            }
        }
    }

    // The story has run all of this code once, so compiling it is not counted.
    static void CountAllocations(World inn)
    {
        const int Seconds = 1800;
        using (var game = new TinyGame(inn))
        {
            game.EnterThePub();
            long before = GC.GetAllocatedBytesForCurrentThread();
            game.Play(Seconds);
            long bytes = GC.GetAllocatedBytesForCurrentThread() - before;
            GC.KeepAlive(new object());
            if (GC.GetAllocatedBytesForCurrentThread() - before == bytes) throw new Exception("allocations go uncounted");
            if (game.eventsHeard < 50 || game.commandsGiven < 50 || game.actionsDrawn < 50)
                throw new Exception("too little has happened to tell");
            Console.WriteLine($"allocated {bytes} bytes in {Seconds * 10} frames, " +
                $"with {game.eventsHeard} events and {game.commandsGiven} commands");
            if (bytes != 0) throw new Exception("a frame must not allocate");
        }
    }

    static void Main()
    {
        using (World inn = World.BuiltIn("inn"))
        {
            PlayTheStory(inn);
            CountAllocations(inn);
        }
    }
}
