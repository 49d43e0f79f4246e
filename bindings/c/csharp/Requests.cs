// The structs that the library reads. Each is laid out as its namesake in loci.h, which documents the fields.

using System;
using System.Runtime.InteropServices;

// Only native code reads these fields.
#pragma warning disable 169, 414, 649

namespace GeniusLoci
{
    /// <summary>A point in the game's own space.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public readonly struct Point
    {
        public readonly double X, Y, Z;

        public Point(double x, double y, double z) { X = x; Y = y; Z = z; }
    }

    /// <summary>A tile of an area's map.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public readonly struct Tile
    {
        public readonly uint X, Y;

        public Tile(uint x, uint y) { X = x; Y = y; }
    }

    /// <summary>Somewhere in an area, or inside a thing. An id converts to its middle.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public struct Place
    {
        Id holder;
        Within within;
        Symbol anchor;
        Tile tile;
        Point point;
        ulong reserved;

        public Id Holder => holder;

        public static implicit operator Place(Id holder) => new Place { holder = holder };
        public static Place OnTile(Id area, Tile tile) => new Place { holder = area, within = Within.Tile, tile = tile };
        public static Place AtAnchor(Id area, Symbol anchor) =>
            new Place { holder = area, within = Within.Anchor, anchor = anchor };
        public static Place Near(Id area, Point point) => new Place { holder = area, within = Within.Near, point = point };
    }

    /// <summary>Which events to subscribe to, or to end a skip on. Each field that is set narrows it.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public struct Filter
    {
        ulong topics;
        public Id About;
        public Id Settlement;
        public Symbol Named;
        uint reserved0, reserved1, reserved2, reserved3, reserved4;

        /// <summary>Events of these kinds. With none, it is all but <see cref="Topic.Learned"/>.</summary>
        public Filter(params Topic[] topics) : this()
        {
            foreach (Topic topic in topics)
            {
                // A shift by more would wrap round to another topic.
                if ((uint)topic > 63) throw new ArgumentOutOfRangeException(nameof(topics));
                this.topics |= 1UL << (int)topic;
            }
        }
    }

    /// <summary>Which things to select. Each field that is set narrows it.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public struct Query
    {
        public Id Inside;
        public Symbol Kind;
        public QueryFlags Flags;
        public Place Centre;
        public double Distance;
        /// <summary>A condition that calls the thing <c>self</c>, as in <c>self.hunger > 50</c>.</summary>
        public Symbol Matching;
        uint reserved0, reserved1, reserved2;
    }

    /// <summary>What to ask an actor. Each field that is set narrows it.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public struct Recall
    {
        long from, to;
        public Id Inside;
        public Id About;
        uint flags;
        uint reserved0, reserved1, reserved2, reserved3, reserved4, reserved5, reserved6;

        /// <summary>Only the notable events that it knows of, which is much quicker.</summary>
        public bool OnlyNews { get => flags != 0; set => flags = value ? 1u : 0u; }
        public TimeSpan From { get => Native.Span(from); set => from = Native.Micros(value); }
        public TimeSpan To { get => Native.Span(to); set => to = Native.Micros(value); }
    }

    /// <summary>Something to submit. <c>LociVerb</c> in loci.h says what each does.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public struct Command
    {
        Verb verb;
        Symbol what;
        Id subject, target;
        Participants with;
        Place place;
        long patience;
        uint ticket, radius;
        Detail detail;
        ValueKind valueKind;
        double number;
        Symbol text;
        uint reserved0, reserved1, reserved2;

        Command(Verb verb, Id subject = default(Id)) : this()
        {
            this.verb = verb;
            this.subject = subject;
        }

        public static Command Observe(Place from, uint radius = 0) =>
            new Command(Verb.Observe) { place = from, radius = radius };
        public static Command Leave(Id area) => new Command(Verb.Leave, area);
        public static Command Pin(Id area) => new Command(Verb.Pin, area);
        public static Command Unpin(Id area) => new Command(Verb.Unpin, area);
        public static Command SetDetail(Detail detail) => new Command(Verb.Detail) { detail = detail };
        public static Command Spawn(Symbol kind, Place at) => new Command(Verb.Spawn) { what = kind, place = at };
        public static Command Teleport(Id thing, Place to) => new Command(Verb.Teleport, thing) { place = to };
        public static Command GiveGoal(Id actor, Symbol goal) => new Command(Verb.GiveGoal, actor) { what = goal };
        public static Command DropGoal(Id actor, Symbol goal) => new Command(Verb.DropGoal, actor) { what = goal };
        public static Command Suspend(Id actor) => new Command(Verb.Suspend, actor);
        public static Command Resume(Id actor) => new Command(Verb.Resume, actor);
        public static Command Block(Id gateOrArea, Id otherArea = default(Id)) =>
            new Command(Verb.Block, gateOrArea) { target = otherArea };
        public static Command Unblock(Id gateOrArea, Id otherArea = default(Id)) =>
            new Command(Verb.Unblock, gateOrArea) { target = otherArea };
        public static Command Drive(Id actor, TimeSpan patience) =>
            new Command(Verb.Drive, actor) { patience = Native.Micros(patience) };
        public static Command Release(Id actor) => new Command(Verb.Release, actor);
        public static Command Report(Id actor, Place at) => new Command(Verb.Report, actor) { place = at };
        public static Command Done(Id actor, uint ticket) => new Command(Verb.Done, actor) { ticket = ticket };
        public static Command Fail(Id actor, uint ticket) => new Command(Verb.Fail, actor) { ticket = ticket };
        public static Command Cancel(Id actor) => new Command(Verb.Cancel, actor);
        public static Command Request(Id player, Symbol what, Id target, Participants with = default(Participants)) =>
            new Command(Verb.Request, player) { what = what, target = target, with = with };
        public static Command Unshow(Id actor) => new Command(Verb.Unshow, actor);
        public static Command Travel(Id player, Id to) => new Command(Verb.Travel, player) { target = to };
        public static Command Join(Id player, Symbol role, Id site) =>
            new Command(Verb.Join, player) { what = role, target = site };
        public static Command Quit(Id player, Symbol role) => new Command(Verb.Quit, player) { what = role };
        public static Command Set(Id thing, Symbol prop, bool truth) =>
            new Command(Verb.Set, thing) { what = prop, valueKind = ValueKind.Truth, number = truth ? 1 : 0 };
        public static Command Set(Id thing, Symbol prop, double number) =>
            new Command(Verb.Set, thing) { what = prop, valueKind = ValueKind.Number, number = number };
        public static Command Set(Id thing, Symbol prop, string text) => Set(thing, prop, new Symbol(text));
        public static Command Set(Id thing, Symbol prop, Symbol text) =>
            new Command(Verb.Set, thing) { what = prop, valueKind = ValueKind.Text, text = text };
        public static Command Set(Id thing, Symbol prop, Id other) =>
            new Command(Verb.Set, thing) { what = prop, valueKind = ValueKind.Thing, target = other };
        public static Command SetToward(Id thing, Symbol prop, Id other, double number) =>
            new Command(Verb.SetToward, thing) { what = prop, target = other, number = number };
        public static Command SetGoods(Id thing, Symbol good, ulong amount) =>
            new Command(Verb.SetGoods, thing) { what = good, number = amount };
    }
}
