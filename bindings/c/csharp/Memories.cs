// What actors remember, copied out of a reading. Each struct is laid out as its namesake in loci.h, which
// documents the fields.

using System;
using System.Runtime.InteropServices;
using static GeniusLoci.Native;

// Only native code writes the structs' fields.
#pragma warning disable 169, 649

namespace GeniusLoci
{
    /// <summary>Who or what has a part in a notable event or a plot. A part with several has an entry for each.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public readonly struct Part
    {
        public readonly Id Thing;
        public readonly Symbol Name;
        readonly uint reserved;
    }

    /// <summary>A notable event, as it happened.</summary>
    public sealed class Fact
    {
        public readonly Symbol What;
        public readonly TimeSpan At;
        public readonly Id Area;
        public readonly Part[] Parts;
        public readonly string Says;

        [StructLayout(LayoutKind.Sequential)]
        internal struct Raw
        {
            public long At;
            public Id Area;
            public NativeList Parts;
            public IntPtr Says;
            public Symbol What;
            uint reserved0, reserved1, reserved2, reserved3, reserved4;
        }

        internal Fact(Raw raw)
        {
            What = raw.What;
            At = Span(raw.At);
            Area = raw.Area;
            Parts = raw.Parts.Copy<Part>();
            Says = TextAt(raw.Says);
        }
    }

    /// <summary>Somebody's time in the same room.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public readonly struct Meeting
    {
        public readonly Id Actor;
        readonly long from, to;

        public TimeSpan From => Span(from);
        public TimeSpan To => Span(to);
    }

    /// <summary>One thing that an actor remembers.</summary>
    public sealed class Episode
    {
        public readonly Experience How;
        public readonly Symbol What;
        public readonly TimeSpan From, To;
        public readonly Id Area;
        public readonly Meeting[] Meetings;
        public readonly Id[] ToldBy;
        /// <summary>What it saw or was told, or null.</summary>
        public readonly Fact Fact;
        public readonly string Text;

        [StructLayout(LayoutKind.Sequential)]
        internal struct Raw
        {
            public long From, To;
            public Id Area;
            public NativeList Meetings, ToldBy;
            public IntPtr Fact, Text;
            public Experience How;
            public Symbol What;
            ulong reserved0, reserved1;
        }

        internal Episode(Raw raw)
        {
            How = raw.How;
            What = raw.What;
            From = Span(raw.From);
            To = Span(raw.To);
            Area = raw.Area;
            Meetings = raw.Meetings.Copy<Meeting>();
            ToldBy = raw.ToldBy.Copy<Id>();
            Fact = CopyOrNull(raw.Fact, (Fact.Raw it) => new Fact(it));
            Text = TextAt(raw.Text);
        }
    }

    /// <summary>Something that an actor does most days.</summary>
    public sealed class Routine
    {
        public readonly Symbol What;
        public readonly Id Area;
        public readonly TimeSpan Daily, Around;
        public readonly string Text;

        [StructLayout(LayoutKind.Sequential)]
        internal struct Raw
        {
            public Id Area;
            public long Daily, Around;
            public IntPtr Text;
            public Symbol What;
            uint reserved0, reserved1, reserved2;
        }

        internal Routine(Raw raw)
        {
            What = raw.What;
            Area = raw.Area;
            Daily = Span(raw.Daily);
            Around = Span(raw.Around);
            Text = TextAt(raw.Text);
        }
    }

    /// <summary>What an actor thinks of another.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public readonly struct Opinion
    {
        public readonly Id Of;
        public readonly double Number;
    }

    /// <summary>Where an actor last knew a thing to be.</summary>
    public sealed class LastSeen
    {
        public readonly Id Holder;
        public readonly TimeSpan At;
        public readonly string Text;

        [StructLayout(LayoutKind.Sequential)]
        internal struct Raw
        {
            public Id Holder;
            public long At;
            public IntPtr Text;
        }

        internal LastSeen(Raw raw)
        {
            Holder = raw.Holder;
            At = Span(raw.At);
            Text = TextAt(raw.Text);
        }
    }

    /// <summary>An actor's answer.</summary>
    public sealed class Recollection
    {
        public readonly Episode[] Episodes;
        public readonly Routine[] Routines;
        public readonly Opinion[] Opinions;
        /// <summary>For a question about a thing, and else null.</summary>
        public readonly LastSeen LastSeen;
        /// <summary>All of it, as sentences in the first person.</summary>
        public readonly string Text;

        [StructLayout(LayoutKind.Sequential)]
        internal struct Raw
        {
            public NativeList Episodes, Routines, Opinions;
            public IntPtr LastSeen, Text;
            ulong reserved0, reserved1, reserved2, reserved3;
        }

        internal Recollection(Raw raw)
        {
            Episodes = raw.Episodes.Copy((Episode.Raw it) => new Episode(it));
            Routines = raw.Routines.Copy((Routine.Raw it) => new Routine(it));
            Opinions = raw.Opinions.Copy<Opinion>();
            LastSeen = CopyOrNull(raw.LastSeen, (LastSeen.Raw it) => new LastSeen(it));
            Text = TextAt(raw.Text);
        }
    }

    /// <summary>One event of a history.</summary>
    public sealed class Annal
    {
        public readonly Fact Fact;
        public readonly ulong KnownBy;
        public readonly string Date, Text;

        [StructLayout(LayoutKind.Sequential)]
        internal struct Raw
        {
            public Fact.Raw Fact;
            public ulong KnownBy;
            public IntPtr Date, Text;
        }

        internal Annal(Raw raw)
        {
            Fact = new Fact(raw.Fact);
            KnownBy = raw.KnownBy;
            Date = TextAt(raw.Date);
            Text = TextAt(raw.Text);
        }
    }
}
