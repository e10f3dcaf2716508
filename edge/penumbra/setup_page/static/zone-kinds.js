// What each kind of zone is for, and how it is found without a picture.

export const KINDS = {
  rest: {
    title: "Bed or sofa",
    name: "Bed",
    effect: "Lying here raises no alarm.",
    caution: "Leave the floor beside it out: a fall that ends in this zone raises no alarm.",
    saving: "A fall that ends in this zone raises no alarm, so it must not take in any floor.",
    without: "Lying there may then raise an alarm, and its time limits end.",
    limit: {
      label: "Alert if they stay here longer than",
      none: "No limit",
      unlimited: "This zone has no time limit of its own.",
    },
    prepare: "Sit on the bed or sofa now, and lie back.",
    perform: "Stay on it. Move your arms and legs.",
  },
  exit: {
    title: "Door",
    name: "Door",
    effect: "Whoever goes through it has left the room.",
    caution: "If it leads to a bathroom or another room, give it a time limit.",
    saving: "Whoever goes through it counts as having left the room.",
    without: "Its time limit ends with it.",
    limit: {
      label: "Alert if they are not back after",
      none: "Never: it leads outside",
      unlimited: "It has no time limit, as for a door that leads outside. A bathroom's door needs one.",
    },
    prepare: "Go and stand in the doorway now.",
    perform: "Stay there. Step on the spot and swing your arms.",
  },
  ignore: {
    title: "Television or curtain",
    name: "Television",
    effect: "Motion here is ignored.",
    caution: "Keep it small: a fall inside this zone is not seen.",
    saving: "A fall inside this zone is not seen.",
    without: "What moves there may then be taken for a person.",
    prepare: "Switch it on or set it moving, and step out of view.",
    perform: "Keep out of view while it moves.",
  },
};
