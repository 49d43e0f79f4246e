// How plots stand, copied out of a reading. Each struct is laid out as its namesake in loci.h, which
// documents the fields.

using System;
using System.Runtime.InteropServices;
using static GeniusLoci.Native;

// Only native code writes the structs' fields.
#pragma warning disable 169, 649

namespace GeniusLoci
{
    /// <summary>How many tokens one place of a plot holds.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public readonly struct Tokens
    {
        public readonly Symbol Place;
        public readonly uint Count;
    }

    /// <summary>One transition of a plot. In its lists, a place stands once for each token.</summary>
    public sealed class PlotTransition
    {
        public readonly Symbol Name;
        public readonly Symbol[] From, To, Otherwise, Waits;
        public readonly bool IsEnabled;
        public readonly uint Opens;
        public readonly ulong Firings;
        public readonly Id GatheringAt;
        public readonly TimeSpan? LastFired, Deadline;

        [StructLayout(LayoutKind.Sequential)]
        internal struct Raw
        {
            public ulong Firings;
            public long LastFired;
            public Id GatheringAt;
            public long Deadline;
            public NativeList From, To, Otherwise, Waits;
            public Symbol Name;
            public uint Flags, Opens;
            uint reserved0, reserved1, reserved2, reserved3, reserved4;
        }

        internal PlotTransition(Raw raw)
        {
            Name = raw.Name;
            From = raw.From.Copy<Symbol>();
            To = raw.To.Copy<Symbol>();
            Otherwise = raw.Otherwise.Copy<Symbol>();
            Waits = raw.Waits.Copy<Symbol>();
            IsEnabled = (raw.Flags & 1) != 0;
            Opens = raw.Opens;
            Firings = raw.Firings;
            GatheringAt = raw.GatheringAt;
            if (Firings > 0) LastFired = Span(raw.LastFired);
            if (!GatheringAt.IsNone) Deadline = Span(raw.Deadline);
        }
    }

    /// <summary>What an instance has kept from an event.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public readonly struct PlotValue
    {
        public readonly Value Value;
        public readonly Symbol Name;
        readonly uint reserved;
    }

    /// <summary>A transition that has its tokens, and in words, what keeps it from firing.</summary>
    public sealed class PlotWait
    {
        public readonly Symbol Transition;
        public readonly string Words;

        [StructLayout(LayoutKind.Sequential)]
        internal struct Raw
        {
            public IntPtr Words;
            public Symbol Transition;
            uint reserved;
        }

        internal PlotWait(Raw raw)
        {
            Transition = raw.Transition;
            Words = TextAt(raw.Words);
        }
    }

    /// <summary>One run of a plot that has <c>each</c> or <c>opens</c>.</summary>
    public sealed class PlotInstance
    {
        public readonly Id Site;
        public readonly ulong Number;
        public readonly Tokens[] Places;
        public readonly Part[] Cast;
        public readonly PlotValue[] Values;
        public readonly PlotWait[] Waits;
        public readonly string Failure, Text;

        [StructLayout(LayoutKind.Sequential)]
        internal struct Raw
        {
            public Id Site;
            public ulong Number;
            public NativeList Places, Cast, Values, Waits;
            public IntPtr Failure, Text;
            ulong reserved0, reserved1;
        }

        internal PlotInstance(Raw raw)
        {
            Site = raw.Site;
            Number = raw.Number;
            Places = raw.Places.Copy<Tokens>();
            Cast = raw.Cast.Copy<Part>();
            Values = raw.Values.Copy<PlotValue>();
            Waits = raw.Waits.Copy((PlotWait.Raw it) => new PlotWait(it));
            Failure = TextAt(raw.Failure);
            Text = TextAt(raw.Text);
        }
    }

    /// <summary>One plot. If it has instances, the tokens and the cast are of all of them together.</summary>
    public sealed class Plot
    {
        public readonly Symbol Name, Each;
        public readonly bool IsOver;
        public readonly Tokens[] Places;
        public readonly PlotTransition[] Transitions;
        public readonly Part[] Cast;
        public readonly PlotInstance[] Instances;
        public readonly ulong Ended, TurnedAway;
        public readonly string Failure;

        [StructLayout(LayoutKind.Sequential)]
        internal struct Raw
        {
            public ulong Ended, TurnedAway;
            public NativeList Places, Transitions, Cast, Instances;
            public IntPtr Failure;
            public Symbol Name, Each;
            public uint Flags;
            uint reserved0, reserved1, reserved2, reserved3, reserved4;
        }

        internal Plot(Raw raw)
        {
            Name = raw.Name;
            Each = raw.Each;
            IsOver = (raw.Flags & 1) != 0;
            Places = raw.Places.Copy<Tokens>();
            Transitions = raw.Transitions.Copy((PlotTransition.Raw it) => new PlotTransition(it));
            Cast = raw.Cast.Copy<Part>();
            Instances = raw.Instances.Copy((PlotInstance.Raw it) => new PlotInstance(it));
            Ended = raw.Ended;
            TurnedAway = raw.TurnedAway;
            Failure = TextAt(raw.Failure);
        }
    }

    /// <summary>Something that has happened in a plot.</summary>
    public sealed class PlotEvent
    {
        public readonly Symbol Plot, Transition;
        public readonly ulong Instance;
        public readonly Id Area;
        public readonly Part[] Cast;
        public readonly string Why;

        [StructLayout(LayoutKind.Sequential)]
        internal struct Raw
        {
            public ulong Instance;
            public Id Area;
            public NativeList Cast;
            public IntPtr Why;
            public Symbol Plot, Transition;
            ulong reserved0, reserved1;
        }

        internal PlotEvent(Raw raw)
        {
            Plot = raw.Plot;
            Transition = raw.Transition;
            Instance = raw.Instance;
            Area = raw.Area;
            Cast = raw.Cast.Copy<Part>();
            Why = TextAt(raw.Why);
        }
    }
}
