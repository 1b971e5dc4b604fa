
const search = document.getElementById("search");

function filter() {
  const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
  const matches = (text) => words.every((word) => text.toLowerCase().includes(word));
  for (const hit of document.querySelectorAll(".hit")) {
    hit.hidden = !matches((hit.closest(".app")?.dataset.name ?? "") + " " + hit.textContent);
  }
  for (const part of document.querySelectorAll("table, .folded, .app")) {
    part.hidden = !part.querySelector(".hit:not([hidden])") && !matches(part.dataset.name ?? "");
    if (part.matches("details")) {
      part.open = words.length > 0 || part.matches(".app");
    }
  }
  const found = document.querySelector("#changes > details:not([hidden]), #changes > .hit:not([hidden])");
  document.getElementById("nothing").hidden = words.length === 0 || found !== null;
}

search.addEventListener("input", filter);
document.addEventListener("keydown", (event) => {
  if (event.key === "/" && document.activeElement !== search) {
    event.preventDefault();
    search.focus();
  }
});
