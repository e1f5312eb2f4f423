// The types come from the package in tests/browser, which also pins the version of these files.
export { default } from "uplot";
