"""Person de-identification after Agrawal and Narayanan (IEEE TCSVT 21(3), 2011), failing closed.

`pipeline` joins the parts. Pictures are BGR, and masks have one value for each voxel.
"""
