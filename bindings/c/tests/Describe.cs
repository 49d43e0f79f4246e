// Prints the library that the wrapper would load, and then the size of each struct, under its name in loci.h.

using System;
using System.Linq;
using System.Runtime.InteropServices;

namespace GeniusLoci
{
    static partial class Native
    {
        static string NameInC(Type type)
        {
            string name = (type.DeclaringType ?? type).Name;
            if (name == "PlotTransition" || name == "PlotWait") return name.Replace("Plot", "Loci");
            string prefix = new[] { "Native", "Thing", "Game", "World" }.FirstOrDefault(name.StartsWith) ?? "";
            return "Loci" + name.Substring(name == prefix ? 0 : prefix.Length);
        }

        static void Main()
        {
            Console.WriteLine(Library);
            foreach (Type type in typeof(Native).Assembly.GetTypes().Where(it => it.IsValueType && !it.IsEnum))
                Console.WriteLine($"{NameInC(type)} {Marshal.SizeOf(type)}");
        }
    }
}
