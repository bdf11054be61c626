// Node queues what it writes to a full pipe, and `process.exit()` would drop the rest of a long answer.
Reflect.get(process.stdout, "_handle")?.setBlocking?.(true);
