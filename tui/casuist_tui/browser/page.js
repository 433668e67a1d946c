// The library creates the terminal on load, and does not give it the keyboard focus.
addEventListener("load", () => setTimeout(() => document.querySelector("textarea").focus()));
