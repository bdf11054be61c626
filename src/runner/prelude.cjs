// Node queues what it writes to a full pipe, and `process.exit()` would drop the rest of a long answer.
Reflect.get(process.stdout, "_handle")?.setBlocking?.(true);

// Node's own reads /proc, and throws where that is closed.
const rss = () => process.resourceUsage().maxRSS * 1024;
function memoryUsage() {
  const { total_heap_size: heapTotal, used_heap_size: heapUsed } = require("node:v8").getHeapStatistics();
  return { rss: rss(), heapTotal, heapUsed, external: 0, arrayBuffers: 0 };
}
process.memoryUsage = Object.assign(memoryUsage, { rss });

// In a terminal, a program ends once it has closed its `readline`. With a pipe, Node would wait for the input to end.
if (process.env.SNAPJUDGE_CONSOLE) {
  // The stream must not be made before it is wanted, since that would break `readFileSync(0)`.
  const makeStream = Object.getOwnPropertyDescriptor(process, "stdin")?.get;
  Object.defineProperty(process, "stdin", {
    configurable: true,
    get() {
      const stream = makeStream?.call(process);
      stream.on("pause", () => stream.unref()).on("resume", () => stream.ref());
      Object.defineProperty(process, "stdin", { value: stream });
      return stream;
    },
  });
}
