"""Every number that `care` decides by, other than the settings and the fitted `weights.toml`.

"Clips" marks one that was set by watching the public clips. "Choice" marks a judgement that no
data here can test. Lengths are shares of the picture, and names that end in `_S` are seconds.
"""

# Chances, from 0 to 1.
DOWN = 0.5  #: of being on the floor, at which the phone rings. Choice: more likely than not
DOUBT = 0.4  #: the same, at which it rings if that lasts. Choice
UNLIKELY = 0.25  #: below it, somebody is taken not to be there, or not on the floor. Choice
SURE = 0.85  #: of a person, or of their standing, that is acted on without more. Choice
KNOWN = 0.97  #: that a walker is a person, at which their fall needs no look back at them. Choice
LOOK_ALONE = 0.55  #: of the floor, at which a look with no second check is even odds. Clips
LOOK_IN_ZONE = 0.94  #: the same in a rest zone, where a low bed can reach 0.92. Drawn scenes
LOOKED_LIKE_A_PERSON = 0.35  #: of a look at something that walks, since it blurs. Clips
UPRIGHT_VOTE = 0.7  #: of the motion model, for being on one's feet. Clips

# Log-odds that are added to being on the floor. Choice: clear evidence outweighs each.
USUAL_PLACE = -1.5  #: at a place that was learnt or taught
WAS_DOWN = 2.0  #: for someone who was last seen on the floor, and is now out of sight

# Motion.
HALT_S = 0.6  #: a longer stop ends a spell of motion. Clips
UPRIGHT_S = 0.8  #: that the vote must last. Clips
GAIT_S = 4.0  #: in which someone with a walking frame gets far enough. Clips
TRAVEL = 0.12  #: of their own height, that makes motion a walk. Clips
LANDED_S = 1.5  #: from a fall's first score until they have come to rest. Clips
SETTLE_S = 3.0  #: for which the motion model still speaks of what went before. Its window
LOOK_AGAIN_S = 20.0  #: at a walker, so that headlights cannot take their place. Choice
EVIDENCE_S = 9.0  #: in which looks and a second check should have come, also on a board. Choice
TOGETHER_S = 4.0  #: two who go down within it are one incident, as with a mirror. Choice

# Places.
REACH = 0.05  #: two boxes that are this near may be of one person. Clips
STRIDE = 0.15  #: the same, for someone who moves. Clips
OVERLAP = 0.3  #: of the smaller box, at which two are at one place. Clips
EMPTY, SOLID = 0.12, 0.3  #: of its box, that a silhouette fills. Clips
SMALLEST = 0.4  #: of a walker's height there. The smallest fall in the clips has 0.48
ASSUMED_STATURE = 0.42  #: of the picture's height, where nobody has walked. Clips

# Homes. All are choices.
LASTING = 5  #: times `on_floor_after_s`, for which doubt must last, and which a carer's word buys
UNANSWERED = 4  #: times its limit, after which a timer that asked first rings
FIRST_DAYS_S = 7 * 86400  #: in which a timer that rests on a guess asks first
REST_S = 120.0  #: that a stay must last to teach what a place is
OFTEN = 3  #: stays that teach it
NEXT_ROOM_S = 60.0  #: in which someone who left this room reaches another camera
PEER_SILENT_S = 300.0  #: after which another node no longer waits for anyone
LONGEST_VISIT_S = 2 * 3600  #: someone who stays longer would have found whoever is missing
LIE_IN_S = 3600.0  #: whoever lay down less than this before `up_by` has been up

# Questions. All are choices.
HOMECOMING_S = 2 * 3600  #: that a stay must last during an absence, before the node asks
VISIT_GAP_S = 45 * 60  #: with no sign of anybody, after which a stay is over
BACK_ANSWER_S = 3600  #: after which it watches again, if nobody says whether the resident is back
ASK_BACK_AGAIN_S = 86400  #: after a no, if the same stay goes on
PLACE_ANSWER_S = 3 * 86400  #: for which a question about a place stays open
ASK_EVERY_S = 86400  #: at the least, between two questions about places
ASK_PLACE_AGAIN_S = 30 * 86400  #: for which a place is left alone after a no, or no answer
