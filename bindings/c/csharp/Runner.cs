using System;
using System.Runtime.InteropServices;
using static System.Runtime.InteropServices.MemoryMarshal;
using static GeniusLoci.Native;

namespace GeniusLoci
{
    /// <summary>
    /// Has a simulation on a thread of its own, and does requests in the order asked, so the history is the same.
    /// Meanwhile the <see cref="Simulation"/> is its view, which can be read, saved and drained of events.
    /// Each request returns its number, which a <see cref="Notice"/> may give.
    /// </summary>
    public sealed class Runner : IDisposable
    {
        readonly SimulationHandle sim;
        bool isStopped;

        internal Runner(SimulationHandle sim)
        {
            Must(loci_runner_start(sim));
            this.sim = sim;
        }

        // The simulation may have another runner by now.
        SimulationHandle Running => isStopped ? throw new ObjectDisposedException(nameof(Runner)) : sim;

        static ulong Asked(Status status, ulong request)
        {
            Must(status);
            return request;
        }

        /// <summary>Asks for so much more world time.</summary>
        public ulong Advance(TimeSpan span) =>
            Asked(loci_runner_advance(Running, Micros(span), out ulong request), request);

        /// <summary>Asks for a command to be carried out after all that has been asked for so far.</summary>
        public ulong Submit(Command command) =>
            Asked(loci_runner_submit(Running, ref command, (UIntPtr)1, out ulong request), request);

        /// <summary>The same for one line of a script, without its time.</summary>
        public ulong Submit(string line) =>
            Asked(loci_runner_submit_text(Running, Utf8(line), out ulong request), request);

        /// <summary>The same for many, which are numbered on from the one that is returned.</summary>
        public ulong SubmitAll(ReadOnlySpan<Command> commands) => Asked(
            loci_runner_submit(Running, ref GetReference(commands), (UIntPtr)commands.Length, out ulong first), first);

        /// <summary>Asks for <see cref="Simulation.Show"/>.</summary>
        public ulong Show(Id actor, ReadOnlySpan<Id> seen) => Asked(
            loci_runner_show(Running, actor.Bits, ref GetReference(seen), (UIntPtr)seen.Length, out ulong request),
            request);

        /// <summary>How many calls' requests have yet to be done. If this grows, it is not keeping up.</summary>
        public int Backlog
        {
            get
            {
                Must(loci_runner_backlog(Running, out UIntPtr backlog));
                return (int)backlog;
            }
        }

        /// <summary>Brings the view, its events and the notices up to the latest instant. It does not wait.</summary>
        public void Refresh() => Must(loci_runner_refresh(Running));

        /// <summary>Waits for all that has been asked for, and then refreshes the view.</summary>
        public void Wait() => Must(loci_runner_wait(Running));

        /// <summary>Takes the oldest notice, if there is one. It works after <see cref="Dispose"/> too.</summary>
        public bool TryTakeNotice(out Notice notice)
        {
            Must(loci_runner_notice(sim, out NativeNotice raw));
            notice = new Notice(raw, raw.Status == Status.Ok ? "" : TakeText(Status.Ok, ref raw.Message));
            return raw.Request != 0;
        }

        /// <summary>Waits for all that has been asked for, and gives the simulation back.</summary>
        public void Dispose()
        {
            if (isStopped) return;
            isStopped = true;
            if (!sim.IsClosed) Must(loci_runner_stop(sim));
        }
    }

    /// <summary>A request to a <see cref="Runner"/> that has spawned something, or has been refused.</summary>
    public readonly struct Notice
    {
        public readonly ulong Request;
        public readonly Id Spawned;
        public readonly Status Status;
        /// <summary>For a refusal, why.</summary>
        public readonly string Message;

        internal Notice(NativeNotice raw, string message)
        {
            Request = raw.Request;
            Spawned = raw.Spawned;
            Status = raw.Status;
            Message = message;
        }
    }

    [StructLayout(LayoutKind.Sequential)]
    struct NativeNotice
    {
        public ulong Request;
        public Id Spawned;
        public NativeBuffer Message;
        public Status Status;
        public uint Reserved0, Reserved1, Reserved2;
    }
}
