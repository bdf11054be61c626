// Rebuilds the browser libraries in ../assets/vendor, with their licences. In this folder: npm ci && npm run bundle
import { readFileSync, writeFileSync } from "node:fs";
import { build } from "esbuild";

const VENDOR = "../assets/vendor";

const { metafile } = await build({
  entryPoints: {
    codemirror: "codemirror.js",
    temml: "temml.js",
    "temml-style": "node_modules/temml/dist/Temml-Local.css",
  },
  outdir: VENDOR,
  bundle: true,
  minify: true,
  format: "esm",
  target: "es2022",
  loader: { ".woff2": "file" },
  assetNames: "[name]",
  banner: { js: "/* Built by `npm run bundle`. The licences are in LICENCES.txt. */" },
  metafile: true,
});

/** @param {string} folder */
function licence(folder) {
  const { name, version } = JSON.parse(readFileSync(`${folder}/package.json`, "utf8"));
  return `${name} ${version}\n\n${readFileSync(`${folder}/LICENSE`, "utf8").trim()}\n`;
}

const packages = Object.keys(metafile.inputs).flatMap((file) => file.match(/^node_modules\/(?:@[^/]+\/)?[^/]+/) ?? []);
writeFileSync(`${VENDOR}/LICENCES.txt`, [...new Set(packages)].sort().map(licence).join(`\n${"-".repeat(80)}\n\n`));
