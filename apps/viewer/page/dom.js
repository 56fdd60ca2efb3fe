// Making and filling elements. Text only ever goes in as text.

export const byId = (id) => document.getElementById(id);

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// Three significant digits, without an exponent where that is short enough.
export const rounded = (number) => String(Number(number.toPrecision(3)));
