// What each kind of zone is for, and how it is found without a picture.

export const KINDS = {
  rest: {
    title: "Bed or sofa",
    name: "Bed",
    effect: "Lying here raises no alarm.",
    caution: "Leave the floor beside it out: a fall that ends in this zone raises no alarm.",
    limit: { label: "Alert if they stay here longer than", none: "No limit" },
    prepare: "Sit on the bed or sofa now, and lie back.",
    perform: "Stay on it. Move your arms and legs.",
  },
  exit: {
    title: "Door",
    name: "Door",
    effect: "Whoever goes through it has left the room.",
    limit: { label: "Alert if they are not back after", none: "Never: it leads outside" },
    prepare: "Go and stand in the doorway now.",
    perform: "Stay there. Step on the spot and swing your arms.",
  },
  ignore: {
    title: "Television or curtain",
    name: "Television",
    effect: "Motion here is ignored.",
    caution: "Keep it small: a fall inside this zone is not seen.",
    prepare: "Switch it on or set it moving, and step out of view.",
    perform: "Keep out of view while it moves.",
  },
};
