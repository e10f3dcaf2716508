"""Obscures the masked parts of a picture, for the `person` thumbnail and for `file_tool`.

The transforms are those of Agrawal and Narayanan (IEEE TCSVT 21(3), 2011). Pictures are BGR, and
masks have one value for each voxel.
"""
