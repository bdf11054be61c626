// Moves each creature along its flight as its picture's slider moves.
document.documentElement.classList.add("scripted");

document.addEventListener("input", ({ target: slider }) => {
  if (!(slider instanceof HTMLInputElement) || !slider.matches(".slider input")) return;
  const time = slider.valueAsNumber;
  slider.previousElementSibling?.replaceChildren(time.toFixed(2));
  for (const creature of slider.closest("figure")?.querySelectorAll(".creature") ?? []) {
    const [x, y, endX, endY] = (creature.getAttribute("data-flight") ?? "").split(" ").map(Number);
    creature.setAttribute("transform", `translate(${x + (endX - x) * time} ${y + (endY - y) * time})`);
  }
});
