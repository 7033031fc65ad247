from sepset._figures import figure as figure
from sepset._figures import listed as listed
from sepset._figures import quotable_slope as quotable_slope
from sepset._figures import setting as setting
