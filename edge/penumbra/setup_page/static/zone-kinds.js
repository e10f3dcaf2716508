// What each kind of zone is for, and how it is found without a picture.

import { tr } from "./shared/language.js";

export const KINDS = {
  rest: {
    title: tr("Bed or sofa"),
    name: tr("Bed"),
    effect: tr("Lying here raises no alarm."),
    caution: tr("Leave the floor beside it out: a fall that ends in this zone may be missed."),
    saving: tr("A fall that ends in this zone may be missed, so it must not take in any floor."),
    without: tr("Lying there may then raise an alarm, and its time limits end."),
    limit: {
      label: tr("Alert if they stay here longer than"),
      none: tr("The room's limit"),
      usual: { setting: "in_bed_after_s", timer: "in_bed_too_long" },
      inWords: (time) => tr("Alert if they stay here longer than {time}.", { time }),
      rooms: (time) => time ? tr("The room's limit for someone in bed is {time}.", { time }) : tr("The room's limit for someone in bed is switched off."),
    },
    prepare: tr("Sit on the bed or sofa now, and lie back."),
    perform: tr("Stay on it. Move your arms and legs."),
  },
  exit: {
    title: tr("Door inside the home"),
    name: tr("Door"),
    effect: tr("It leads to a bathroom or another room."),
    caution: tr("If no camera watches the room behind it, give it a time limit."),
    saving: tr("Whoever goes through it has left the room, but is still at home."),
    without: tr("Its time limit ends with it."),
    limit: {
      label: tr("Alert if they are not back after"),
      none: tr("The room's limit"),
      usual: { setting: "unseen_after_s", timer: "unseen" },
      inWords: (time) => tr("Alert if they are not back after {time}.", { time }),
      rooms: (time) => time ? tr("The room's limit for someone who is not seen is {time}.", { time }) : tr("The room's limit for someone who is not seen is switched off."),
    },
    prepare: tr("Go and stand in the doorway now."),
    perform: tr("Stay there. Step on the spot and swing your arms."),
  },
  front_door: {
    title: tr("Front door"),
    name: tr("Front door"),
    effect: tr("It leads out of the home."),
    caution: tr("Only for a door that leads outside: nobody is expected back through it."),
    saving: tr("Whoever goes through it has left the home. No alert follows, however long they stay away."),
    without: tr("Whoever goes out may then be reported as not seen."),
    prepare: tr("Go and stand in the doorway now."),
    perform: tr("Stay there. Step on the spot and swing your arms."),
  },
  ignore: {
    title: tr("Television or curtain"),
    name: tr("Television"),
    effect: tr("Motion here is ignored."),
    caution: tr("Keep it small: a fall inside this zone is not seen."),
    saving: tr("A fall inside this zone is not seen."),
    without: tr("What moves there may then be taken for a person."),
    prepare: tr("Switch it on or set it moving, and step out of view."),
    perform: tr("Keep out of view while it moves."),
  },
};
