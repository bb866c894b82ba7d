const slider = document.querySelector(".slider input");
if (slider) {
  const iterations = slider.dataset.iterations.split(" ");
  const movers = [...document.querySelectorAll("[data-frames]")].map((path) => [path, path.dataset.frames.split(",")]);
  const show = () => {
    document.querySelector(".slider output").textContent = iterations[slider.value];
    slider.setAttribute("aria-valuetext", "iteration " + iterations[slider.value]);
    for (const [path, frames] of movers) path.setAttribute("d", frames[slider.value]);
  };
  slider.addEventListener("input", show);
  slider.parentElement.hidden = false;
  show();
}
