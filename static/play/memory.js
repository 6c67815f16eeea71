// What this browser remembers between visits. Where storage is forbidden, it lasts until the page closes.

const thisVisit = new Map();

export function recall(name) {
  try {
    return thisVisit.get(name) ?? localStorage.getItem(`earmark:${name}`);
  } catch {
    return null;
  }
}

export function remember(name, value = "yes") {
  thisVisit.set(name, value);
  try {
    localStorage.setItem(`earmark:${name}`, value);
  } catch {
    // `thisVisit` has it
  }
}
