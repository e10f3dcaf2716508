"""`penumbra anonymize`: hides the people in a video file. A running node never imports it.

It follows Agrawal and Narayanan (IEEE TCSVT 21(3), 2011), and covers when in doubt.
`files` is the way in, and `stages` joins the parts.
"""
