// Carries Stage as a resource, and runs it from memory.
using System;
using System.IO;
using System.Reflection;
using System.Runtime.InteropServices;

namespace Samples
{
    public static class Loader
    {
        [DllImport("kernel32.dll")]
        static extern bool IsDebuggerPresent();

        public static int Main()
        {
            var bytes = new MemoryStream();

            if (IsDebuggerPresent())
                return 1;
            typeof(Loader).Assembly.GetManifestResourceStream("stage").CopyTo(bytes);
            Assembly.Load(bytes.ToArray()).EntryPoint.Invoke(null, null);
            Console.Write("loaded the stage");
            return 5;
        }
    }
}
