// What each kind of zone is for, and how it is found without a picture.

export const KINDS = {
  rest: {
    title: "Bed or sofa",
    name: "Bed",
    effect: "Lying here raises no alarm.",
    caution: "Leave the floor beside it out: a fall that ends in this zone may be missed.",
    saving: "A fall that ends in this zone may be missed, so it must not take in any floor.",
    without: "Lying there may then raise an alarm, and its time limits end.",
    limit: {
      label: "Alert if they stay here longer than",
      none: "The room's limit",
      usual: { setting: "in_bed_after_s", timer: "in_bed_too_long", words: "in bed" },
    },
    prepare: "Sit on the bed or sofa now, and lie back.",
    perform: "Stay on it. Move your arms and legs.",
  },
  exit: {
    title: "Door inside the home",
    name: "Door",
    effect: "It leads to a bathroom or another room.",
    caution: "If no camera watches the room behind it, give it a time limit.",
    saving: "Whoever goes through it has left the room, but is still at home.",
    without: "Its time limit ends with it.",
    limit: {
      label: "Alert if they are not back after",
      none: "The room's limit",
      usual: { setting: "unseen_after_s", timer: "unseen", words: "who is not seen" },
    },
    prepare: "Go and stand in the doorway now.",
    perform: "Stay there. Step on the spot and swing your arms.",
  },
  front_door: {
    title: "Front door",
    name: "Front door",
    effect: "It leads out of the home.",
    caution: "Only for a door that leads outside: nobody is expected back through it.",
    saving: "Whoever goes through it has left the home. No alert follows, however long they stay away.",
    without: "Whoever goes out may then be reported as not seen.",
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
