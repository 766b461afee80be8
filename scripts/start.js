import "./prepare.js";

// npm runs a script in the package's folder, but paths in flags are meant from where it was typed.
process.chdir(process.env.INIT_CWD ?? ".");
await import(new URL("../dist/warren.js", import.meta.url).href);
