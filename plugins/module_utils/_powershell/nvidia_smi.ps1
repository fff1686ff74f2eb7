# What nvidia-smi prints, with the programs that use the GPUs. It is empty if there is no nvidia-smi.
$table = ''
if (Find-Smi) { $table = (Invoke-Program (Find-Smi) '' 30).out }
Write-Reply @{ value = $table }
