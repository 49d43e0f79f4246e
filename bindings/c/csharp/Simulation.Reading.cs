// The calls that read a simulation, and change nothing.

using System;
using static System.Runtime.InteropServices.MemoryMarshal;
using static GeniusLoci.Native;

namespace GeniusLoci
{
    public sealed partial class Simulation
    {
        /// <summary>The id of an area or thing.</summary>
        public Id Find(string name)
        {
            Must(loci_find(sim, Utf8(name), out Id id));
            return id;
        }

        /// <summary>The ids of many names. One that is unknown gives none.</summary>
        public Status FindAll(string[] names, Span<Id> ids)
        {
            using (var texts = new PinnedTexts())
                return loci_find_all(sim, texts.All(names), Count(names.Length, ids.Length), ref GetReference(ids));
        }

        /// <summary>Returns how many things a query stands for, which may be more than fit.</summary>
        public int Select(Query query, Span<Id> room)
        {
            Must(loci_select(sim, ref query, ref GetReference(room), (UIntPtr)room.Length, out UIntPtr total));
            return (int)total;
        }

        /// <summary>An area or thing, as it is now.</summary>
        public Thing Read(Id id)
        {
            var thing = default(Thing);
            Must(loci_read(sim, ref id, (UIntPtr)1, ref thing));
            return thing;
        }

        /// <summary>Reads many. One that is not there is left blank.</summary>
        public Status ReadAll(ReadOnlySpan<Id> ids, Span<Thing> things) =>
            loci_read(sim, ref GetReference(ids), Count(ids.Length, things.Length), ref GetReference(things));

        /// <summary>Where to draw a thing, or whatever holds it, at either level of detail.</summary>
        public ThingMotion Motion(Id id)
        {
            var motion = default(ThingMotion);
            Must(loci_motions(sim, ref id, (UIntPtr)1, ref motion));
            return motion;
        }

        /// <summary>The motion of many things.</summary>
        public Status MotionOfAll(ReadOnlySpan<Id> ids, Span<ThingMotion> motions) =>
            loci_motions(sim, ref GetReference(ids), Count(ids.Length, motions.Length), ref GetReference(motions));

        /// <summary>Where an actor has yet to walk. Returns how many waypoints there are, which may be more than fit.</summary>
        public int Route(Id actor, Span<Waypoint> room)
        {
            Must(loci_route(sim, actor.Bits, ref GetReference(room), (UIntPtr)room.Length, out UIntPtr total));
            return (int)total;
        }

        /// <summary>How far a traveller, or what it carries, has got.</summary>
        public Journey Journey(Id id)
        {
            var journey = default(Journey);
            Must(loci_journeys(sim, ref id, (UIntPtr)1, ref journey));
            return journey;
        }

        /// <summary>The journeys of many things.</summary>
        public Status JourneyOfAll(ReadOnlySpan<Id> ids, Span<Journey> journeys) =>
            loci_journeys(sim, ref GetReference(ids), Count(ids.Length, journeys.Length), ref GetReference(journeys));

        /// <summary>An actor's roles. Returns how many there are, which may be more than fit.</summary>
        public int Roles(Id actor, Span<Role> room)
        {
            Must(loci_roles(sim, actor.Bits, ref GetReference(room), (UIntPtr)room.Length, out UIntPtr total));
            return (int)total;
        }

        /// <summary>The place at a point of the game's space, in the smallest area there.</summary>
        public Place PlaceAt(Point point)
        {
            Must(loci_place_at(sim, ref point, out Place place));
            return place;
        }

        /// <summary>The value of an expression over full names, such as <c>shop/counter.coal + 1</c>.</summary>
        public Value Evaluate(string expression)
        {
            Must(loci_evaluate(sim, Utf8(expression), out Value value));
            return value;
        }

        /// <summary>A prop, hidden or not.</summary>
        public Value Prop(Id id, Symbol prop)
        {
            var value = default(Value);
            Must(loci_props(sim, ref id, (UIntPtr)1, prop.Index, ref value));
            return value;
        }

        /// <summary>One prop of many things.</summary>
        public Status PropOfAll(ReadOnlySpan<Id> ids, Symbol prop, Span<Value> values) => loci_props(
            sim, ref GetReference(ids), Count(ids.Length, values.Length), prop.Index, ref GetReference(values));

        /// <summary>The number that a thing has toward another.</summary>
        public Value Toward(Id id, Symbol prop, Id other)
        {
            Value value = default(Value);
            Must(loci_toward(sim, ref id, (UIntPtr)1, prop.Index, other.Bits, ref value));
            return value;
        }

        /// <summary>How much of a good a thing holds.</summary>
        public ulong Goods(Id id, Symbol good)
        {
            ulong amount = 0;
            Must(loci_goods(sim, ref id, (UIntPtr)1, good.Index, ref amount));
            return amount;
        }

        /// <summary>How much of one good each of many things holds.</summary>
        public Status GoodsOfAll(ReadOnlySpan<Id> ids, Symbol good, Span<ulong> amounts) => loci_goods(
            sim, ref GetReference(ids), Count(ids.Length, amounts.Length), good.Index, ref GetReference(amounts));

        /// <summary>What an actor could do to a thing. Returns how many offers there are, which may be more than fit.</summary>
        public int Offers(Id actor, Id target, Span<Offer> room)
        {
            Must(loci_offers(sim, actor.Bits, target.Bits, ref GetReference(room), (UIntPtr)room.Length, out UIntPtr total));
            return (int)total;
        }

        /// <summary>What stands in the way of an offer, in words. Empty if nothing does.</summary>
        public string Obstacle(Id actor, Id target, Symbol what) =>
            TakeText(loci_obstacle(sim, actor.Bits, target.Bits, what.Index, out NativeBuffer words), ref words);

        /// <summary>The full name of an area or thing, which outlasts a patch.</summary>
        public string Name(Id id) => TakeText(loci_name(sim, id.Bits, out NativeBuffer name), ref name);

        /// <summary>The name that it was spawned with or has drawn, or else an empty one.</summary>
        public string GivenName(Id id) => TakeText(loci_given_name(sim, id.Bits, out NativeBuffer name), ref name);

        /// <summary>The notable events that are still known, of an area or thing, or with no id, of the whole world.</summary>
        public Annal[] History(Id id = default(Id)) => TakeReading(loci_history(sim, id.Bits, out IntPtr history),
            history, (NativeList all) => all.Copy((Annal.Raw it) => new Annal(it)));

        /// <summary>The same, as <c>loci history --json</c> prints it.</summary>
        public string HistoryJson(Id id = default(Id)) =>
            TakeText(loci_history_json(sim, id.Bits, out NativeBuffer json), ref json);

        /// <summary>An area or thing and all that is in it, or with no id, the whole world.</summary>
        public string StateJson(Id id = default(Id)) =>
            TakeText(loci_state_json(sim, id.Bits, out NativeBuffer json), ref json);

        /// <summary>Why an actor does what it does, in plain words.</summary>
        public string Why(Id actor) => TakeText(loci_why(sim, actor.Bits, out NativeBuffer words), ref words);

        /// <summary>What an actor remembers. Asking changes nothing.</summary>
        public Recollection Recollect(Id actor, Recall question = default) => TakeReading(
            loci_recollect(sim, actor.Bits, ref question, out IntPtr answer), answer,
            (Recollection.Raw it) => new Recollection(it));

        /// <summary>The same, as <c>loci recall --json</c> prints it.</summary>
        public string Recall(Id actor, Recall question = default) =>
            TakeText(loci_recall(sim, actor.Bits, ref question, out NativeBuffer json), ref json);

        /// <summary>Each plot's net, tokens and cast, in order of name.</summary>
        public Plot[] Plots() => TakeReading(
            loci_plots(sim, out IntPtr plots), plots, (NativeList all) => all.Copy((Plot.Raw it) => new Plot(it)));

        /// <summary>The same, as in <c>loci show --json</c>.</summary>
        public string PlotsJson() => TakeText(loci_plots_json(sim, out NativeBuffer json), ref json);
    }
}
