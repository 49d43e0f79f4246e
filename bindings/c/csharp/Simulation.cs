using System;
using static System.Runtime.InteropServices.MemoryMarshal;
using static GeniusLoci.Native;

namespace GeniusLoci
{
    /// <summary>
    /// A world in motion. A call that takes or returns no string, array or other class allocates no managed memory.
    /// A batch returns the <see cref="Status"/> of its first failure, and the other calls throw
    /// <see cref="LociException"/>.
    /// </summary>
    public sealed partial class Simulation : IDisposable
    {
        readonly SimulationHandle sim;

        /// <summary>The world at its start, with nobody looking.</summary>
        public Simulation(World world, ulong seed)
        {
            Must(loci_simulation_new(HandleOf(world), seed, out IntPtr owned));
            sim = new SimulationHandle(owned);
        }

        Simulation(Status status, IntPtr owned)
        {
            Must(status);
            sim = new SimulationHandle(owned);
        }

        static WorldHandle HandleOf(World world) => world?.Handle ?? WorldHandle.None;

        static UIntPtr Count(int given, int room)
        {
            if (room < given) throw new ArgumentException($"there is room for {room} answers, and {given} are due");
            return (UIntPtr)given;
        }

        /// <summary>Resumes from a snapshot, in a patched world or else in the snapshot's own.</summary>
        public static Simulation FromBytes(ReadOnlySpan<byte> snapshot, World patched = null)
        {
            CheckVersion();
            Status status = loci_simulation_from_bytes(
                ref GetReference(snapshot), (UIntPtr)snapshot.Length, HandleOf(patched), out IntPtr owned);
            return new Simulation(status, owned);
        }

        /// <summary>The same from a snapshot's file.</summary>
        public static Simulation FromPath(string path, World patched = null)
        {
            CheckVersion();
            return new Simulation(loci_simulation_from_path(Utf8(path), HandleOf(patched), out IntPtr owned), owned);
        }

        /// <summary>A cheap copy of this instant, which another thread can save while the game goes on.</summary>
        public Simulation Copy() => new Simulation(loci_simulation_copy(sim, out IntPtr owned), owned);

        /// <summary>A snapshot that carries the world, and resumes exactly.</summary>
        public byte[] Save() => TakeBytes(loci_save_bytes(sim, out NativeBuffer snapshot), ref snapshot);

        /// <summary>Writes a snapshot. A failure leaves the earlier file whole.</summary>
        public void Save(string path) => Must(loci_save_path(sim, Utf8(path)));

        /// <summary>A new handle on the world that it runs, for the caller to dispose of.</summary>
        public World CurrentWorld() => new World(loci_current_world(sim, out IntPtr world), world);

        /// <summary>Goes on in a patched world. Ids go stale, until they are carried.</summary>
        public void ChangeWorld(World patched) => Must(loci_change_world(sim, HandleOf(patched)));

        /// <summary>The present id of what an id meant before any number of patches. It follows renames.</summary>
        public Id Carry(Id id)
        {
            Must(loci_carry(sim, ref id, (UIntPtr)1));
            return id;
        }

        /// <summary>Carries many ids in place. One whose thing is gone becomes none.</summary>
        public Status CarryAll(Span<Id> ids) => loci_carry(sim, ref GetReference(ids), (UIntPtr)ids.Length);

        /// <summary>What the latest patch or load changed, in words. Empty if nothing did.</summary>
        public string Migration() => TakeText(loci_migration(sim, out NativeBuffer words), ref words);

        /// <summary>The same in full.</summary>
        public string MigrationJson() => TakeText(loci_migration_json(sim, out NativeBuffer json), ref json);

        /// <summary>A hash of the whole simulated state.</summary>
        public ulong Hash()
        {
            Must(loci_hash(sim, out ulong hash));
            return hash;
        }

        /// <summary>With 1, the default, all happens on the caller's thread. Set 0 for one on each core.</summary>
        public int Threads
        {
            get
            {
                Must(loci_threads(sim, out uint threads));
                return (int)threads;
            }
            set { Must(loci_set_threads(sim, unchecked((uint)value))); }
        }

        /// <summary>Moves it to a thread of its own. This is then the runner's view, until that is disposed of.</summary>
        public Runner StartRunner() => new Runner(sim);

        /// <summary>Starts measuring afresh, or stops. It changes no history, and a patch ends it.</summary>
        public void RecordCosts(Costing costing) => Must(loci_record_costs(sim, costing));

        /// <summary>What has been measured so far.</summary>
        public Costs Costs() => TakeReading(loci_costs(sim, out IntPtr costs), costs, (Costs.Raw it) => new Costs(it));

        /// <summary>The least seconds in which so many cores, or for 0 any number, could have done the work.</summary>
        public double LeastTimeOn(uint cores)
        {
            Must(loci_least_time_on(sim, cores, out double seconds));
            return seconds;
        }

        /// <summary>The time since the world's start.</summary>
        public TimeSpan Now
        {
            get
            {
                Must(loci_now(sim, out long now));
                return Native.Span(now);
            }
        }

        /// <summary>The world's calendar and clock, such as <c>day 8, monday, 05:00</c>.</summary>
        public string Date() => TakeText(loci_date(sim, out NativeBuffer date), ref date);

        /// <summary>Runs all that happens from now up to, and not including, a span later.</summary>
        public void Advance(TimeSpan span) => Must(loci_advance(sim, Micros(span)));

        /// <summary>Advances by at most a span, and returns once a budget of wall time is spent.</summary>
        public Progress AdvanceWithin(TimeSpan span, TimeSpan budget)
        {
            Must(loci_advance_within(sim, Micros(span), Micros(budget), out Progress progress));
            return progress;
        }

        /// <summary>Lets the settlements that nobody is watching trail the present by up to so much.</summary>
        public void AllowTrailing(TimeSpan most) => Must(loci_allow_trailing(sim, Micros(most)));

        /// <summary>Brings every settlement up to the present.</summary>
        public void Settle() => Must(loci_settle(sim));

        /// <summary>Advances by a span, or to just after an event that passes the filter. True if one has.</summary>
        public bool Skip(TimeSpan span, Filter until, out WorldEvent heard)
        {
            Must(loci_skip(sim, Micros(span), ref until, out heard));
            return heard.Topic != Topic.None;
        }

        /// <summary>Carries out a command now. Returns what it has spawned, if anything.</summary>
        public Id Submit(Command command)
        {
            Receipt receipt = TrySubmit(command);
            Must(receipt.Status);
            return receipt.Spawned;
        }

        /// <summary>The same for a command that may well be refused, such as a player's request.</summary>
        public Receipt TrySubmit(Command command)
        {
            var receipt = default(Receipt);
            Status status = loci_submit(sim, ref command, (UIntPtr)1, ref receipt);
            if (status != receipt.Status) Must(status);
            return receipt;
        }

        /// <summary>Carries out one line of a script, without its time: <c>do make 5 coal in shop</c>.</summary>
        public Id Submit(string line)
        {
            Must(loci_submit_text(sim, Utf8(line), out Id spawned));
            return spawned;
        }

        /// <summary>Carries out commands in order. One that fails does not stop the others.</summary>
        public Status SubmitAll(ReadOnlySpan<Command> commands) =>
            loci_submit(sim, ref GetReference(commands), (UIntPtr)commands.Length, IntPtr.Zero);

        /// <summary>The same, with a receipt for each.</summary>
        public Status SubmitAll(ReadOnlySpan<Command> commands, Span<Receipt> receipts) => loci_submit(
            sim, ref GetReference(commands), Count(commands.Length, receipts.Length), ref GetReference(receipts));

        /// <summary>Says what an actor sees from now on, in place of its own sight.</summary>
        public void Show(Id actor, ReadOnlySpan<Id> seen) =>
            Must(loci_show(sim, actor.Bits, ref GetReference(seen), (UIntPtr)seen.Length));

        /// <summary>Keeps the events that pass a filter for <see cref="DrainEvents"/>. No other is kept.</summary>
        public ulong Subscribe(Filter filter)
        {
            Must(loci_subscribe(sim, ref filter, out ulong subscription));
            return subscription;
        }

        /// <summary>Ends a subscription.</summary>
        public void Unsubscribe(ulong subscription) => Must(loci_unsubscribe(sim, subscription));

        /// <summary>Takes as many events as fit, and returns how many. Call it again while they fill the room.</summary>
        public int DrainEvents(Span<WorldEvent> room)
        {
            Must(loci_drain_events(sim, ref GetReference(room), (UIntPtr)room.Length, out UIntPtr count));
            return (int)count;
        }

        /// <summary>All of an event from the latest drain or skip.</summary>
        public string EventJson(WorldEvent heard) =>
            TakeText(loci_event_json(sim, ref heard, out NativeBuffer json), ref json);

        /// <summary>By name, an emitted value or a further participant of an event from the latest drain or skip.</summary>
        public Value EventValue(WorldEvent heard, Symbol name)
        {
            Must(loci_event_value(sim, ref heard, name.Index, out Value value));
            return value;
        }

        /// <summary>What was heard, for a <see cref="Topic.Heard"/> from the latest drain or skip.</summary>
        public Fact EventFact(WorldEvent heard) =>
            TakeReading(loci_event_fact(sim, ref heard, out IntPtr fact), fact, (Fact.Raw it) => new Fact(it));

        /// <summary>All of a plot's event from the latest drain or skip.</summary>
        public PlotEvent EventPlot(WorldEvent heard) => TakeReading(
            loci_event_plot(sim, ref heard, out IntPtr plot), plot, (PlotEvent.Raw it) => new PlotEvent(it));

        /// <summary>Starts a journal of commands afresh.</summary>
        public void StartJournal() => Must(loci_start_journal(sim));

        /// <summary>Stops the journal, and forgets it.</summary>
        public void StopJournal() => Must(loci_stop_journal(sim));

        /// <summary>Every command since the journal began, as a script that ends at the present.</summary>
        public string Journal() => TakeText(loci_journal(sim, out NativeBuffer script), ref script);

        /// <summary>Carries out a script. From where a journal began, that comes to the same hash.</summary>
        public void Replay(string script) => Must(loci_replay(sim, Utf8(script)));

        /// <summary>Frees it, and waits for its threads to end.</summary>
        public void Dispose() => sim.Dispose();
    }
}
