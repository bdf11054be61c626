// Moves each creature along its flight as the slider moves.
const slider = /** @type {HTMLInputElement} */ (document.getElementById("time"));
const shown = /** @type {HTMLOutputElement} */ (document.getElementById("shown"));

slider.addEventListener("input", () => {
  const time = slider.valueAsNumber;
  shown.value = time.toFixed(2);
  for (const creature of document.querySelectorAll(".creature")) {
    const [x, y, endX, endY] = (creature.getAttribute("data-flight") ?? "").split(" ").map(Number);
    creature.setAttribute("transform", `translate(${x + (endX - x) * time} ${y + (endY - y) * time})`);
  }
});
