# A made-up clinic of 16 m by 10 m: six rooms and a hall off one corridor.
image: clinic.png
mode: trinary
resolution: 0.05
origin: [-8.0, -5.0, 0.0]
negate: 0
occupied_thresh: 0.65
free_thresh: 0.196
