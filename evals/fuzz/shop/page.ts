export const total = () => fetch("/total");
