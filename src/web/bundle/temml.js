// Sets TeX as MathML, which browsers draw for themselves.
export { default } from "temml";
