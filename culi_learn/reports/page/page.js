const [search, wantedStatus, shown] = ["search", "status", "shown"].map((id) => document.getElementById(id));
const cards = [...document.querySelectorAll(".card")].map((card) => [card, card.textContent.toLowerCase()]);

function filter() {
  const words = search.value.toLowerCase().split(/\s+/);
  for (const [card, text] of cards) {
    const inStatus = ["", card.dataset.status].includes(wantedStatus.value);
    card.hidden = !(inStatus && words.every((word) => text.includes(word)));
  }
  shown.textContent = `${cards.filter(([card]) => !card.hidden).length} of ${cards.length}`;
}

search.addEventListener("input", filter);
wantedStatus.addEventListener("input", filter);
